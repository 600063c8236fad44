// Two planes are filtered as they lie in the source, and parted for the stores.
// Their rows may be side by side in one buffer.
//
// REQUIRES: avx2
// RUN: %force(disable=dot,tuple.v2.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-LABEL: @halfway(
// CHECK: icmp sle i64
// CHECK: load <16 x i8>
// CHECK-NOT: insertelement
// CHECK: store <8 x i8>
KERNEL void halfway(uint8_t *u, uint8_t *v, long pitch,
                    const uint8_t *restrict in, long in_pitch, long rows) {
  for (long y = 0; y < rows; y++, u += pitch, v += pitch, in += in_pitch)
#pragma unroll
    for (long x = 0; x < 8; x++) {
      u[x] = ((3 * in[2 * x]) + in[(2 * x) + 2]) >> 2;
      v[x] = ((3 * in[(2 * x) + 1]) + in[(2 * x) + 3]) >> 2;
    }
}

__attribute__((optnone)) void trial(long n) {
  const long gaps[] = {0, 7, 8, 12, 13, 20};
  for (int which = 0; which < 6; which++) {
    uint8_t *both = ARRAY(uint8_t, (20 * n) + 28), *in = ARRAY(uint8_t, 18 * n);
    halfway(both, both + gaps[which], 20, in, 18, n);
    halfway(both + (20 * n) + gaps[which], both + (20 * n), -20, in, 18, n);
  }
}
