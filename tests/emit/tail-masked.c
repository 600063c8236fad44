// A masked tail leaves no scalar code, and its excess lanes touch no memory.
//
// REQUIRES: avx2
// RUN: %force(widen.v32.x1.masked) -march=znver5
// RUN: %check
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan widen.v32.x1.masked:
// CHECK-NOT: store i16
// CHECK: store <32 x i16>
// CHECK: @llvm.masked.load.v32i16.p0({{.*}}, <32 x i1> [[MASK:%[^,]+]],
// CHECK: @llvm.masked.store.v32i16.p0({{.*}}, <32 x i1> [[MASK]])
// CHECK-NOT: store i16
KERNEL void triple(uint16_t *restrict out, const uint16_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] * 3;
}

void trial(long n) { triple(ARRAY(uint16_t, n), ARRAY(uint16_t, n), n); }
