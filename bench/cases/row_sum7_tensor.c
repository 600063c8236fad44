// Reduces f32[256,12,197,7] over its last dimension, as the loop nest that a
// tensor compiler emits. 17 MB of input: bound by the last-level cache or by
// memory.
//
// flags: -ffast-math
#include "case.h"

KERNEL void row_sum7_tensor(float (*restrict out)[12][197],
                            const float (*restrict in)[12][197][7]) {
  for (int a = 0; a < 256; a++)
    for (int b = 0; b < 12; b++)
      for (int r = 0; r < 197; r++) {
        float sum = 0;
        for (int c = 0; c < 7; c++)
          sum += in[a][b][r][c];
        out[a][b][r] = sum;
      }
}

enum { ROWS = 256 * 12 * 197 };
static void *out, *in;

DRIVER void setup(void) {
  out = buffer(ROWS * sizeof(float));
  fill_f32(in = buffer(ROWS * 7 * sizeof(float)), ROWS * 7, -1, 1);
}
DRIVER void run(void) { row_sum7_tensor(out, in); }
DRIVER void check(void) { result_f32(out, ROWS); }
