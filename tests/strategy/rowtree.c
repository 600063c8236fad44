// Rows of seven are summed along the row, and the partial sums of eight rows
// merge in a tree.
//
// REQUIRES: avx2
// RUN: %force(rowtree.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan rowtree.v8.x1.
// CHECK: lw.body{{.*}}:
// CHECK-NOT: {{vector.reduce|gather|load float}}
// CHECK: fadd reassoc <8 x float>
// CHECK-NOT: {{vector.reduce|gather|load float}}
// CHECK: store <8 x float>
KERNEL void sum_rows(float *restrict out, const float *in, long n) {
#pragma clang fp reassociate(on)
  for (long r = 0; r < n; r++) {
    const float *row = in + 7 * r;
    out[r] = row[0] + row[1] + row[2] + row[3] + row[4] + row[5] + row[6];
  }
}

void trial(long n) { sum_rows(ARRAY(float, n), ARRAY(float, 7 * n), n); }
