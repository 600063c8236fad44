// A loop that was unrolled five times by hand needs no shuffle.
//
// REQUIRES: avx2
// RUN: %force(reroll.v4.x1.scalartail) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan reroll.v4.x1.scalartail:
// CHECK: lw.body{{.*}}:
// CHECK-NOT: shufflevector
// CHECK: store <4 x double>
// CHECK-NOT: {{shufflevector|store}}
// CHECK: br i1 {{.*}} !llvm.loop
KERNEL void axpy(double *restrict y, const double *x, double a, long n) {
  for (long i = 0; i < n; i += 5) {
    y[i] += a * x[i];
    y[i + 1] += a * x[i + 1];
    y[i + 2] += a * x[i + 2];
    y[i + 3] += a * x[i + 3];
    y[i + 4] += a * x[i + 4];
  }
}

void trial(long n) {
  long whole = (n + 4) / 5 * 5;
  axpy(ARRAY(double, whole), ARRAY(double, whole), 0.3, n);
}
