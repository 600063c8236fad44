// A count under one vector is two overlapping narrower vectors, with no loop.
//
// REQUIRES: avx2
// RUN: %force(widen.v16.x1.overlap.short) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v16.x1.overlap.short:
// CHECK-NOT: lw.tail
// CHECK-COUNT-2: store <4 x i16>
// CHECK-COUNT-2: store <8 x i16>
// CHECK-NOT: lw.tail
KERNEL void bump(uint16_t *data, long n) {
  for (long i = 0; i < n; i++)
    data[i] += 7;
}

void trial(long n) { bump(ARRAY(uint16_t, n), n); }
