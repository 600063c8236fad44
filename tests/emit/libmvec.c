// A maths call becomes the vector library's.
//
// REQUIRES: avx2
// UNSUPPORTED: retargeted
// RUN: %force(widen.v8.x1) -march=znver3 -fveclib=libmvec -fno-math-errno
// RUN: %check
// RUN: %compare -lm
#include "trial.h"

// CHECK: with plan widen.v8.x1.
// CHECK: lw.body{{.*}}:
// CHECK: call <8 x float> @{{_ZGVdN8v_cosf|llvm.cos.v8f32}}
// RUN: llc -vector-library=LIBMVEC %t.ll -o - | FileCheck %s --check-prefix=ASM
// ASM: call{{.*}} _ZGVdN8v_cosf
KERNEL void wave(int32_t *restrict out, const float *in, long n) {
  // The library's last bits differ from cosf's, so they are rounded away.
  for (long i = 0; i < n; i++)
    out[i] = 100 * __builtin_cosf(in[i]) + 0.5f;
}

void trial(long n) { wave(ARRAY(int32_t, n), ARRAY(float, n), n); }
