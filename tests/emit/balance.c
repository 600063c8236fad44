// On Zen, additions and minima share two pipes. Some additions become x * 1 + y,
// which has the same bits, to use the other two. Intel's pipes are all alike.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x4) -march=skylake
// RUN: not grep llvm.fma %t.ll
// RUN: %force(widen.v8.x4) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: [[ONE:%.*]] = {{.*}}call <8 x float> @llvm.arithmetic.fence.v8f32(<8 x float> splat (float 1.0
// CHECK: @llvm.fma.v8f32({{.*}} [[ONE]],
KERNEL void offsets(float *restrict out, const float *in, float a, float b,
                    long n) {
  for (long i = 0; i < n; i++)
    out[i] = (in[i] * -0.0f - a) + (b - in[i]) + 0.1f;
}

void trial(long n) {
  offsets(ARRAY(float, n), ARRAY(float, n), n % 2 ? 0.0f : 0.3f, -0.0f, n);
}
