// The dependence test of nests also settles a single loop whose accesses are
// whole run-time strides apart.
//
// REQUIRES: avx2
// RUN: %force(disable=unitstride,widen.v4) -march=znver3 -fno-unroll-loops
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: column-walk.c:[[#@LINE+2]]:{{.*}} with plan
KERNEL void from_below(double *a, long stride, long n) {
  for (long i = 0; i < n; i++)
    a[i * stride] = a[((i + 2) * stride) + 1] / 3;
}

// CHECK-NOT: with plan
KERNEL void from_above(double *a, long stride, long n) {
  for (long i = 0; i < n; i++)
    a[(i + 2) * stride] = a[i * stride] / 3;
}

// The gap from p[0] to p[stride] is as short an expression as a constant.
KERNEL void upwards(uint8_t *p, long stride, long n) {
  for (long i = 0; i < n; i++, p -= stride) {
    p[-1] *= 5;
    p[0] = (p[stride] * 3) + 1;
  }
}

// CHECK-LABEL: @from_below(
// CHECK: fdiv <4 x double>
__attribute__((optnone)) void trial(long n) {
  for (long stride = -3; stride <= 3; stride++) {
    long reach = (n + 3) * 3;
    from_below(ARRAY(double, 2 * reach) + reach, stride, n);
    upwards(ARRAY(uint8_t, 2 * reach) + reach, stride, n);
    from_above(ARRAY(double, 2 * reach) + reach, stride, n);
  }
}
