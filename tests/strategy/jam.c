// Rows of a stencil run together, and load each row of the input once.
//
// REQUIRES: avx2
// RUN: %force(jam.v8.x1.r3) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan jam.v8.x1.{{.*}}.r3
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-5: load <8 x i32>
// CHECK-NOT: load
// CHECK: br i1
KERNEL void blur(uint32_t *out, const uint32_t *in, long rows, long width,
                 long stride) {
  for (long r = 1; r < rows - 1; r++)
    for (long c = 0; c < width; c++)
      out[r * stride + c] = in[(r - 1) * stride + c] + 2 * in[r * stride + c] +
                            in[(r + 1) * stride + c];
}

void trial(long n) {
  long rows = 1 + n % 10, size = rows * (n + 1) - 1;
  uint32_t *in = ARRAY(uint32_t, size);
  blur(ARRAY(uint32_t, size), in, rows, n, n + 1);
  blur(in, in, rows, n, n + 1);
}
