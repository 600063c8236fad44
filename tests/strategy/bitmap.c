// The bits of a validity bitmap are a vector's mask, at any offset.
//
// REQUIRES: avx2
// RUN: %force(bitmap.v16) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-3: with plan {{[^ ]*}}bitmap.
// CHECK-LABEL: @sum_valid(
// CHECK: lw.body{{.*}}:
// CHECK: load i16
// CHECK: and <16 x i32> {{.*}}<i32 1, i32 2, i32 4,
KERNEL int sum_valid(const int *values, const uint8_t *valid, long n) {
  unsigned sum = 0;
  for (long i = 0; i < n; i++)
    if (valid[i >> 3] >> (i & 7) & 1)
      sum += values[i];
  return sum;
}

KERNEL void draw(uint8_t *restrict out, const uint8_t *glyph, size_t left,
                 size_t n) {
  for (size_t i = 0; i < n; i++)
    out[i] = glyph[(left + i) / 8] & 0x80 >> (left + i) % 8 ? '#' : '.';
}

KERNEL size_t keep_valid(float *out, const float *values, const uint64_t *valid,
                         size_t n) {
  size_t kept = 0;
  for (size_t i = 0; i < n; i++)
    if (valid[i / 64] & 1ULL << i % 64)
      out[kept++] = values[i];
  return kept;
}

void trial(long n) {
  RESULT(sum_valid(ARRAY(int, n), ARRAY(uint8_t, (n + 7) / 8), n));
  draw(ARRAY(uint8_t, n), ARRAY(uint8_t, (n + n % 11 + 7) / 8), n % 11, n);
  RESULT(keep_valid(ARRAY(float, n), ARRAY(float, n),
                    ARRAY(uint64_t, (n + 63) / 64), n));
}
