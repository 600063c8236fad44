// The plainest plan: each operation becomes the same operation on vectors.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x2.scalartail) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.x2.scalartail:
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-2: store <8 x float>
// CHECK: br i1 {{.*}} !llvm.loop
KERNEL void axpy(float *restrict y, const float *x, float a, long n) {
  for (long i = 0; i < n; i++)
    y[i] += a * x[i];
}

void trial(long n) { axpy(ARRAY(float, n), ARRAY(float, n), 1.25f, n); }
