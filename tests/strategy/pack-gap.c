// Two fields of three are worked on as they lie in memory. The third is not
// written, even with its old value, and the array ends before the last one.
//
// REQUIRES: avx2
// RUN: %force(pack.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan pack.
// CHECK-LABEL: @scale_xy(
// CHECK: lw.body{{.*}}:
// CHECK-NOT: store <{{4|8}} x
// CHECK: fmul <8 x float>
// CHECK-NOT: store <{{4|8}} x
// CHECK: store <2 x float>
// CHECK-NOT: store <{{4|8}} x
// CHECK-LABEL: @trial(
KERNEL void scale_xy(float *points, float x, float y, long n) {
  for (long i = 0; i < n; i++) {
    points[3 * i] *= x;
    points[3 * i + 1] *= y;
  }
}

void trial(long n) { scale_xy(ARRAY(float, 3 * n - 1), 2, 3, n); }
