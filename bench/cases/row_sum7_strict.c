// Sum over an innermost dimension of 7, in source order: the result must be
// bit-exact.
#include "case.h"

KERNEL void row_sum7_strict(float *restrict out, const float *restrict in,
                            long rows) {
  for (long r = 0; r < rows; r++) {
    float sum = 0;
    for (int c = 0; c < 7; c++)
      sum += in[r * 7 + c];
    out[r] = sum;
  }
}

enum { ROWS = 12 * 197 };
static float *out, *in;

DRIVER void setup(void) {
  out = buffer(ROWS * sizeof *out);
  fill_f32(in = buffer(ROWS * 7 * sizeof *in), ROWS * 7, -1, 1);
}
DRIVER void run(void) { row_sum7_strict(out, in, opaque(ROWS)); }
DRIVER void check(void) { result_f32(out, ROWS); }
