// The first statement reads what the second wrote two iterations ago, so in a
// vector the second runs first.
//
// REQUIRES: avx2
// RUN: %force(reorder.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan reorder.
// CHECK: lw.body{{.*}}:
// CHECK: fmul <8 x float>
// CHECK: store <8 x float>
// CHECK: load <8 x float>
// CHECK: fadd <8 x float>
// CHECK: store <8 x float>
// CHECK: br i1 {{.*}} !llvm.loop
KERNEL void echo(float *restrict out, float *restrict delayed, const float *in,
                 long n) {
  for (long i = 0; i < n; i++) {
    out[i] = delayed[i] + in[i];
    delayed[i + 2] = in[i] * 3;
  }
}

void trial(long n) {
  echo(ARRAY(float, n), ARRAY(float, n + 2), ARRAY(float, n), n);
}
