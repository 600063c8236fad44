#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Copies a slice of a nullable column, with a default in place of each null.
static inline bool is_valid(const uint64_t *validity, size_t row) {
  return (validity[row / 64] & (UINT64_C(1) << (row % 64))) != 0;
}

KERNEL void fill_nulls(float *out, const float *column,
                       const uint64_t *validity, size_t offset, size_t rows,
                       float fallback) {
  for (size_t r = rows; r-- > 0;)
    out[r] = is_valid(validity, offset + r) ? column[offset + r] : fallback;
}

enum { N = 48000 };
static float *out, *in;
static uint64_t *valid;
DRIVER void setup(void) {
  in = buffer(N * 4), out = buffer(N * 4), valid = buffer(N / 8);
  fill_f32(in, N, 0, 1);
  for (int i = 0; i < N; i++)
    valid[i / 64] |= (uint64_t)(in[i] > 0.25f) << i % 64;
  fill_f32(in, N, -9, 9);
  valid[1] = 0, valid[2] = -1, in[130] = NAN, in[131] = -0.0f;
}
DRIVER void run(void) {
  fill_nulls(out, in, valid, opaque(13), opaque(N - 13), -1);
}
DRIVER void check(void) {
  result_bytes(out, N * 4);
  for (int m = 0; m < 300; m += 1 + m / 8) {
    memset(out, 0x55, 1280), fill_nulls(out, in, valid, m * 7 % 67, m, m),
        result_bytes(out, 1280);
    fill_nulls(out, in, valid, N - m, m, 0), result_bytes(out, 1280);
  }
  fill_nulls(out, out, valid, 3, 300, 2), result_bytes(out, 1280);
}
