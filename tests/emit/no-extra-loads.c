// The array ends at the last element that is used, in the middle of a record.
// LLVM 22's own vectorizer reads past it here.
//
// REQUIRES: avx2
// RUN: %force(interleave.v16.x1) -march=znver4
// RUN: %check
// RUN: %compare-avx512
// RUN: %force(interleave.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan interleave.
// CHECK: store <{{8|16}} x i32>
KERNEL void fifths(uint32_t *restrict b, const uint32_t *c, long m, long n) {
  for (long i = 0; i < n; i++) {
    if (i >= m) {
      b[299] = -i;
      return;
    }
    b[i] = c[i * 5] + i;
  }
}

void trial(long n) {
  fifths(ARRAY(uint32_t, n + 300), ARRAY(uint32_t, 5 * n - 4), n, n + 50);
  fifths(ARRAY(uint32_t, n), ARRAY(uint32_t, 5 * n - 4), n + 50, n);
}
