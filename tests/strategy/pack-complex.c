// Complex numbers are multiplied as they lie in memory: every product has real
// and imaginary lanes side by side, and the result is stored without a
// transpose.
//
// REQUIRES: avx2
// RUN: %force(pack.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan pack.
// CHECK: lw.body{{.*}}:
// CHECK: [[A:%[0-9]+]] = load <8 x float>
// CHECK-DAG: fmul <8 x float> [[A]],
// CHECK-DAG: shufflevector <8 x float> [[A]], {{.*}} <i32 1, i32 0, i32 3, i32 2,
// CHECK: [[PRODUCT:%[0-9]+]] = select <8 x i1> <i1 false, i1 true, i1 false,
// CHECK: store <8 x float> [[PRODUCT]],
KERNEL void multiply(float *restrict out, const float *a, const float *b,
                     long n) {
  for (long i = 0; i < 2 * n; i += 2) {
    out[i] = a[i] * b[i] - a[i + 1] * b[i + 1];
    out[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
  }
}

void trial(long n) {
  multiply(ARRAY(float, 2 * n), ARRAY(float, 2 * n), ARRAY(float, 2 * n), n);
}
