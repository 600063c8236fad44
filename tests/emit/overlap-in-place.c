// An update in place cannot be repeated, so the last two vectors are both
// loaded before either is stored.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1.overlap) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.x1.overlap:
// CHECK: store <8 x i32>
// CHECK: load <8 x i32>
// CHECK-NOT: store
// CHECK: load <8 x i32>
// CHECK-COUNT-2: store <8 x i32>
KERNEL void triple(uint32_t *data, long n) {
  for (long i = 0; i < n; i++)
    data[i] *= 3;
}

void trial(long n) { triple(ARRAY(uint32_t, n), n); }
