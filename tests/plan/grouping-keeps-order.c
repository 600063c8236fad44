// A group is loaded with its first member. That must not move the load of a
// later member above a store to it.
//
// REQUIRES: avx2
// RUN: %force(interleave) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: grouping-keeps-order.c:[[@LINE+4]]:{{.*}} with plan interleave.
KERNEL void through_alias(uint32_t *restrict out, uint32_t *pairs,
                          uint32_t *alias, long n) {
  // Only at run time is it known whether alias is pairs + 1.
  for (long i = 0; i < n; i++) {
    alias[2 * i] = pairs[2 * i] * 3;
    out[i] = pairs[2 * i + 1];
  }
}

// Here the same order is needed between one iteration and the next.
KERNEL void to_next_record(uint32_t *restrict out, uint32_t *pairs, long n) {
  for (long i = 0; i < n; i++) {
    pairs[2 * i + 3] = pairs[2 * i] * 3;
    out[i] = pairs[2 * i + 1];
  }
}

void trial(long n) {
  uint32_t *pairs = ARRAY(uint32_t, 2 * n);
  through_alias(ARRAY(uint32_t, n), pairs, pairs + 1, n);
  through_alias(ARRAY(uint32_t, n), pairs, ARRAY(uint32_t, 2 * n), n);
  to_next_record(ARRAY(uint32_t, n), ARRAY(uint32_t, 2 * n + 2), n);
}
