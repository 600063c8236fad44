// A value is read one iteration after it was stored, and another store may
// change it in between. It stays in a register only if a guard finds the two
// arrays apart.
//
// REQUIRES: avx2
// RUN: %force(lag.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}lag.
// CHECK-LABEL: @balance(
// CHECK: icmp u{{[lg][te]}} {{ptr|i64}}
// CHECK: br i1 {{.*}}label %lw.vector
// CHECK: lw.body{{.*}}:
// CHECK: shufflevector {{.*}} <i32 0, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14>
// CHECK-LABEL: @trial(
KERNEL void balance(float *net, float *flux, const float *density,
                    const float *speed, long n) {
  for (long i = 1; i < n; i++) {
    net[i] = flux[i - 1] - density[i];
    flux[i] = density[i] * speed[i];
  }
}

void trial(long n) {
  enum { REACH = 9 };
  float *density = ARRAY(float, n), *speed = ARRAY(float, n);
  balance(ARRAY(float, n), ARRAY(float, n), density, speed, n);
  for (long apart = -REACH; apart <= REACH; apart++) {
    float *flux = ARRAY(float, n + 2 * REACH) + REACH;
    balance(flux + apart, flux, density, speed, n);
  }
}
