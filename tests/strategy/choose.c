// A load from one of several arrays is a masked load from each. An array that
// no lane chooses is not touched.
//
// REQUIRES: avx2
// RUN: %force(choose.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan choose.widen.v8.x1.
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-3: @llvm.masked.load.v8f32
KERNEL void pick(float *out, const int32_t *which, const float *a,
                 const float *b, const float *c, long n, int mask) {
  for (long i = 0; i < n; i++) {
    int way = which[i] & mask;
    out[i] += (way == 0 ? a : way == 1 ? b : c)[i];
  }
}

void trial(long n) {
  pick(ARRAY(float, n), ARRAY(int32_t, n), ARRAY(float, n), ARRAY(float, n),
       ARRAY(float, n), n, 3);
  float *both = ARRAY(float, n + 1);
  pick(both + 1, ARRAY(int32_t, n), ARRAY(float, n), both, NULL, n, 1);
}
