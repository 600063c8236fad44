// The load meets the store halfway. Vector code runs on both sides of that.
//
// REQUIRES: avx2
// RUN: %force(split.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan split.
// CHECK-LABEL: @add_mirror(
// CHECK: lw.strip{{.*}}:
// CHECK: shufflevector {{.*}} <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
// CHECK: store <8 x i32>
// CHECK-LABEL: @trial(
KERNEL void add_mirror(unsigned *a, const unsigned *restrict b, long n) {
  for (long i = 0; i < n; i++)
    a[i] = a[n - 1 - i] + b[i];
}

void trial(long n) { add_mirror(ARRAY(unsigned, n), ARRAY(unsigned, n), n); }
