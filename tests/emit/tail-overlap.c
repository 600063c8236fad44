// The last vector ends at the last iteration, and repeats some before it.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1.overlap) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.x1.overlap:
// CHECK: lw.body{{.*}}:
// CHECK: store <8 x float>
// CHECK: br i1 {{.*}} !llvm.loop
// CHECK: {{sub i64 %n, 8|add .*i64 %n, -8}}
// CHECK-NOT: masked
// CHECK: store <8 x float>
KERNEL void halve(const float *in, long n) {
  // No caller can pass this as the input: see overlap-in-place.c for that.
  float *out = FRESH_ARRAY(float, n);
  for (long i = 0; i < n; i++)
    out[i] = in[i] * 0.5f;
}

void trial(long n) { halve(ARRAY(float, n), n); }
