// An index that wraps around, or is clamped, near one end is consecutive
// everywhere else.
//
// REQUIRES: avx2
// RUN: %force(fixup.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan fixup.
// CHECK: with plan fixup.

// CHECK-LABEL: @ring_difference(
// CHECK-NOT: gather
// CHECK-COUNT-2: load <8 x float>
// CHECK-NOT: gather
KERNEL void ring_difference(float *restrict out, const float *ring, long n) {
  for (long i = 0; i < n; i++)
    out[i] = ring[i + 3 >= n ? i + 3 - n : i + 3] - ring[i];
}

// CHECK-LABEL: @clamped_difference(
// CHECK-NOT: gather
// CHECK-COUNT-2: load <8 x float>
// CHECK-NOT: gather
// CHECK-LABEL: @trial(
KERNEL void clamped_difference(float *restrict out, const float *line, long n) {
  for (long i = 0; i < n; i++)
    out[i] = line[i] - line[i + 2 < n ? i + 2 : n - 1];
}

void trial(long n) {
  if (n >= 3)
    ring_difference(ARRAY(float, n), ARRAY(float, n), n);
  clamped_difference(ARRAY(float, n), ARRAY(float, n), n);
}
