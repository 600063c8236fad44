// A half, a quarter and so on, each behind a branch.
//
// REQUIRES: avx2
// RUN: %force(widen.v16.x1.ladder) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v16.x1.ladder:
// CHECK: store <16 x i16>
// CHECK: lw.rung{{.*}}:
// CHECK: store <8 x i16>
// CHECK: lw.rung{{.*}}:
// CHECK: store <4 x i16>
// CHECK: lw.rung{{.*}}:
// CHECK: store <2 x i16>
// CHECK: lw.rung{{.*}}:
// CHECK: store i16
KERNEL void bump_backwards(uint16_t *data, long n) {
  for (long i = n - 1; i >= 0; i--)
    data[i] += i;
}

void trial(long n) { bump_backwards(ARRAY(uint16_t, n), n); }
