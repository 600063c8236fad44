// Records that are walked backward are worked on as they lie in memory, and
// each field keeps its own factor.
//
// REQUIRES: avx2
// RUN: %force(pack.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan pack.

// CHECK-LABEL: @scale_pairs(
// CHECK: lw.body{{.*}}:
// CHECK: fmul <8 x float>
KERNEL void scale_pairs(float *points, float x, float y, long n) {
  for (long i = n - 1; i >= 0; i--) {
    points[2 * i] *= x;
    points[2 * i + 1] *= y;
  }
}

// CHECK-LABEL: @scale_two_of_three(
// CHECK: lw.body{{.*}}:
// CHECK-NOT: store <{{4|8}} x
// CHECK: fmul <8 x float>
// CHECK-NOT: store <{{4|8}} x
// CHECK: store <2 x float>
// CHECK-NOT: store <{{4|8}} x
// CHECK-LABEL: @trial(
KERNEL void scale_two_of_three(float *points, float x, float y, long n) {
  for (long i = n - 1; i >= 0; i--) {
    points[3 * i] *= x;
    points[3 * i + 1] *= y;
  }
}

void trial(long n) {
  scale_pairs(ARRAY(float, 2 * n), 2, 3, n);
  scale_two_of_three(ARRAY(float, 3 * n - 1), 2, 3, n);
}
