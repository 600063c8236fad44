// A loop gets a version for each likely size of a pixel, and for each likely
// subsampling. Other values run the loop as it was.
//
// REQUIRES: avx2
// RUN: %force(version) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan version.interleave{{.*}} (stride 4)
// CHECK: with plan version.interleave{{.*}} (stride 3)
KERNEL void gray(uint8_t *out, const uint8_t *p, int depth, long n) {
  for (long x = 0; x < n; x++, p += depth)
    out[x] = (77 * p[0] + 150 * p[1] + 29 * p[2]) >> 8;
}

// CHECK: with plan version.widen.repeat{{.*}} (shift 1)
// CHECK: with plan version.widen{{.*}} (shift 0)
KERNEL void tint(uint8_t *luma, const uint8_t *chroma, int shift, int n) {
  for (int x = 0; x < n; x++)
    luma[x] += chroma[x >> shift];
}

void trial(long n) {
  for (int k = 0; k < 6; k++) {
    gray(ARRAY(uint8_t, n), ARRAY(uint8_t, n ? (n - 1) * k + 3 : 0), k, n);
    tint(ARRAY(uint8_t, n), ARRAY(uint8_t, ((n - 1) >> k) + 1), k, n);
  }
}
