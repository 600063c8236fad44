// A first-order recurrence: each lane sees the one before it, and the first
// sees the last lane of the vector before.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x2.ladder) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(widen.v8.x1.masked) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.
// CHECK: lw.body{{.*}}:
// CHECK: shufflevector {{.*}} <i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14>
KERNEL uint32_t deltas(uint32_t *data, uint32_t previous, long n) {
  for (long i = 0; i < n; i++) {
    uint32_t current = data[i];
    data[i] = current - previous;
    previous = current;
  }
  return previous;
}

void trial(long n) { RESULT(deltas(ARRAY(uint32_t, n), 17, n)); }
