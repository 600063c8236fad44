// A small inner loop that LLVM did not unroll is unrolled in the plan, and the
// lanes go to the outer loop. The strict sum keeps its order in each lane.
//
// REQUIRES: avx2
// RUN: %force(nest.v8.x1) -march=znver3 -fno-unroll-loops
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan nest.{{.*}}v8.x1.
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-5: fadd <8 x float>
// CHECK: store <8 x float>
KERNEL void filter(float *restrict out, const float *in, long n) {
  for (long i = 0; i < n; i++) {
    float sum = 0.1f;
    for (long k = 0; k < 5; k++)
      sum += in[i + k];
    out[i] = sum;
  }
}

void trial(long n) { filter(ARRAY(float, n), ARRAY(float, n + 4), n); }
