// One prefetch for each cache line that a trip reads. They reach into the guard
// page, and must not fault there.
//
// REQUIRES: avx2
// RUN: %force(widen.v4.x4.scalartail.prefetch) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v4.x4.scalartail.prefetch:
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-2: call void @llvm.prefetch
// CHECK-NOT: call void @llvm.prefetch
// CHECK-COUNT-4: store <4 x double>
KERNEL void negate(double *restrict out, const double *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = -in[i];
}

void trial(long n) { negate(ARRAY(double, n), ARRAY(double, n), n); }
