// Rows that follow each other in memory are one long loop, however short each.
//
// REQUIRES: avx2
// RUN: %force(flatten.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan flatten.{{.*}}v16.x1.
// CHECK: lw.body{{.*}}:
// CHECK: load <16 x i16>
// CHECK: store <16 x i16>
KERNEL void invert(uint16_t *restrict out, const uint16_t *in, long rows,
                   long width) {
  for (long r = 0; r < rows; r++)
    for (long c = 0; c < width; c++)
      out[r * width + c] = ~in[r * width + c];
}

void trial(long n) {
  long width = n % 7;
  invert(ARRAY(uint16_t, n *width), ARRAY(uint16_t, n *width), n, width);
  invert(NULL, NULL, -n, -3); // The product is positive, but nothing runs.
}
