// A condition that is the same in all lanes is a branch, and no mask.
//
// REQUIRES: avx2
// RUN: %force(widen.v16.x1.scalartail) -O2 -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.
// CHECK-NOT: llvm.masked
// CHECK-NOT: asm
KERNEL void two_rows(uint8_t *top, uint8_t *bottom, const uint8_t *in,
                     const uint8_t *below, long n) {
  for (long x = 0; x < n; x++) {
    top[x] = in[x] + 1;
    if (below)
      bottom[x] = below[x] ^ in[x];
  }
}

void trial(long n) {
  two_rows(ARRAY(uint8_t, n), ARRAY(uint8_t, n), ARRAY(uint8_t, n),
           ARRAY(uint8_t, n), n);
  uint8_t *untouched = ARRAY(uint8_t, n);
  make_read_only(untouched);
  two_rows(ARRAY(uint8_t, n), untouched, ARRAY(uint8_t, n), NULL, n);
}
