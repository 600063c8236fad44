// One iteration is a long chain, so each value gets two registers.
//
// REQUIRES: x86-64
// RUN: %choose -march=znver5 -ffp-contract=on
// RUN: %check
#include "trial.h"

// CHECK: with plan widen.v32.
KERNEL void series(float *y, const float *x, long n) {
  for (long i = 0; i < n; i++) {
    float total = 0.1f;
#pragma unroll
    for (int k = 1; k <= 24; k++)
      total = total * x[i] + 1.f / k;
    y[i] = total;
  }
}
