// The gaps of a record are masked out of its stores.
//
// REQUIRES: avx2
// RUN: %force(interleave.v16.x1) -march=znver5
// RUN: %check
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan interleave.v16.x1.
// CHECK-NOT: store <
// CHECK: @llvm.masked.store.v16i32.p0({{.*}} <i1 true, i1 true, i1 false, i1 true, i1 true, i1 false,
// CHECK-NOT: store <
KERNEL void two_of_three(uint32_t *restrict out, const uint32_t *in, long n) {
  for (long i = 0; i < n; i++) {
    out[3 * i] = in[i];
    out[3 * i + 1] = ~in[i];
  }
}

void trial(long n) {
  two_of_three(ARRAY(uint32_t, 3 * n - 1), ARRAY(uint32_t, n), n);
}
