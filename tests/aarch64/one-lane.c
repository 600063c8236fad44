// The last rung of a ladder has one lane. Its masked load, which gives zero to
// the arithmetic where it reads nothing, must not crash LLVM.
//
// REQUIRES: qemu-aarch64
// RUN: %force(outer.v4.x1.ladder) %sve256
// RUN: %check
// RUN: %compare-aarch64
#include "trial.h"

// CHECK-LABEL: @drain(
// CHECK: lw.body
// CHECK-NOT: @llvm.masked.load.v1f64
KERNEL void drain(double *levels, const double *loads, size_t stride,
                  const double *limits, double *lasts, size_t n) {
  for (size_t x = 0; x < n; x++) {
    double limit = limits[x], last = 1;
#pragma nounroll
    for (size_t y = 1; y < 12; y++) {
      if (loads[(y * stride) + x] > limit)
        levels[(y * stride) + x] = levels[((y - 1) * stride) + x] - limit;
      last = levels[(y * stride) + x];
    }
    lasts[x] = last;
  }
}

__attribute__((optnone)) void trial(long n) {
  drain(ARRAY(double, 12 * n), ARRAY(double, 12 * n), n, ARRAY(double, n),
        ARRAY(double, n), n);
}
