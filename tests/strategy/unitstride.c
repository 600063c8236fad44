// A stride that is known only at run time is bet to be one. Any other stride
// takes LLVM's code.
//
// REQUIRES: avx2
// RUN: %force(unitstride.v4.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan unitstride.{{.*}}v4.x1.
// CHECK: br i1 {{.*}}label %iter.check, label %lw.vector
// CHECK: lw.body{{.*}}:
// CHECK: load <4 x double>
// CHECK: store <4 x double>
KERNEL void scale(double *restrict out, const double *in, long stride, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i * stride] * 3;
}

void trial(long n) {
  scale(ARRAY(double, n), ARRAY(double, n), 1, n);
  scale(ARRAY(double, n), ARRAY(double, 1), 0, n);
  scale(ARRAY(double, n), ARRAY(double, 3 * n), 3, n);
  scale(ARRAY(double, n), ARRAY(double, n) + n - 1, -1, n);
}
