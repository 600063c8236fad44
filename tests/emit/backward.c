// Where one array runs against the other, the lanes and the mask are reversed.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1.masked) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.x1.masked:
// CHECK: lw.body{{.*}}:
// CHECK: load <8 x i32>
// CHECK: shufflevector {{.*}} <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
// CHECK: store <8 x i32>
// CHECK: call void @llvm.masked.store.v8i32
KERNEL void reverse(int32_t *restrict out, const int32_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[n - 1 - i] = in[i];
}

void trial(long n) { reverse(ARRAY(int32_t, n), ARRAY(int32_t, n), n); }
