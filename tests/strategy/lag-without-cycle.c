// A value is read one iteration after it was stored, and does not feed itself.
// It is shifted in from the vector before, and not loaded again.
//
// REQUIRES: avx2
// RUN: %force(lag.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}lag.
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-2: load <8 x float>
// CHECK-NOT: load
// CHECK: shufflevector {{.*}} <i32 0, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14>
// CHECK-NOT: load
// CHECK: br i1 {{.*}} !llvm.loop
KERNEL void balance(float *restrict net, float *flux, const float *density,
                    const float *speed, long n) {
  for (long i = 1; i < n; i++) {
    net[i] = flux[i - 1] - density[i];
    flux[i] = density[i] * speed[i];
  }
}

void trial(long n) {
  float *flux = ARRAY(float, n);
  balance(ARRAY(float, n), flux, ARRAY(float, n), ARRAY(float, n), n);
  balance(ARRAY(float, n), flux, flux, ARRAY(float, n), n);
}
