// The strict sum stays a chain of scalar adds, while the work around it is
// done in vectors.
//
// REQUIRES: avx2
// RUN: %force(serial.v4.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan serial.
// CHECK: lw.body{{.*}}:
// CHECK: fdiv <4 x float>
// CHECK-NOT: fadd <
// CHECK-COUNT-4: fadd float
// CHECK-NOT: fadd <
// CHECK: store <4 x float>
KERNEL void integrate(float *restrict out, const float *a, const float *b,
                      long n) {
  float total = 0;
  for (long i = 0; i < n; i++) {
    total += a[i] * b[i] / 7;
    out[i] = total * b[i];
  }
}

void trial(long n) {
  integrate(ARRAY(float, n), ARRAY(float, n), ARRAY(float, n), n);
}
