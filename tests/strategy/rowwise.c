// Each row is reduced on its own, by one horizontal operation.
//
// REQUIRES: avx2
// RUN: %force(rowwise.v4.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan rowwise.v4.x1.
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-4: call i32 @llvm.vector.reduce.add
// CHECK: store <4 x i32>
KERNEL void sum_rows(uint32_t *restrict out, const uint32_t *in, long n) {
  for (long r = 0; r < n; r++) {
    uint32_t sum = 0;
    for (long c = 0; c < 13; c++)
      sum += in[13 * r + c];
    out[r] = sum;
  }
}

void trial(long n) { sum_rows(ARRAY(uint32_t, n), ARRAY(uint32_t, 13 * n), n); }
