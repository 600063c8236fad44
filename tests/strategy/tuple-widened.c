// Sums that may be regrouped take several iterations in a register, and keep
// their members apart.
//
// REQUIRES: avx2
// RUN: %force(tuple.v4.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan tuple.v4.x1.
// CHECK: lw.body{{.*}}:
// CHECK: load <8 x i32>
// CHECK-NEXT: add <8 x i32>
KERNEL void totals(uint32_t *restrict out, const uint32_t *frames, long n) {
  uint32_t left = 5, right = 7;
  for (long i = 0; i < n; i++)
    right += frames[2 * i + 1], left += frames[2 * i];
  out[0] = left, out[1] = right;
}

void trial(long n) { totals(ARRAY(uint32_t, 2), ARRAY(uint32_t, 2 * n), n); }
