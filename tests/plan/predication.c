// Branches become masks on the accesses, and selects on the values.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.x1.
// CHECK: lw.body{{.*}}:
// CHECK: icmp {{.*}} <8 x i32>
// CHECK: @llvm.masked.load.v8i32
// CHECK: @llvm.masked.store.v8i32
KERNEL void route(int32_t *restrict out, int32_t *restrict odd,
                  const int32_t *in, const int32_t *other, long n) {
  for (long i = 0; i < n; i++) {
    int32_t value = in[i];
    if (value > 0) {
      value ^= other[i];
      if (value & 1)
        odd[i] = value;
    }
    out[i] = value;
  }
}

void trial(long n) {
  route(ARRAY(int32_t, n), ARRAY(int32_t, n), ARRAY(int32_t, n),
        ARRAY(int32_t, n), n);
}
