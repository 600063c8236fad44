// A stride may be the size of a pixel. Moving each byte into a lane and out
// again then loses to scalar code.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-NOT: with plan transpose
// CHECK: define {{.*}} @swap_channels(
KERNEL void swap_channels(uint8_t *p, int depth, int n) {
  for (int x = 0; x < n; x++, p += depth) {
    uint8_t red = p[0];
    p[0] = p[2];
    p[1] ^= 1;
    p[2] = red;
  }
}

void trial(long n) { swap_channels(ARRAY(uint8_t, 5 * n), 5, n); }
