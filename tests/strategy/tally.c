// A histogram's bins are found in vectors, and updated one lane after the other.
//
// REQUIRES: avx2
// RUN: %force(tally.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan tally.
// CHECK-NOT: with plan

// CHECK-LABEL: @brightness(
// CHECK: lw.body{{.*}}:
// CHECK: mul <8 x i{{16|32}}>
// CHECK-COUNT-8: store i32
KERNEL void brightness(uint32_t *bins, const uint32_t *pixels, long n) {
  for (long i = 0; i < n; i++) {
    uint32_t p = pixels[i];
    bins[(77 * (p & 255) + 150 * (p >> 8 & 255) + 29 * (p >> 16 & 255)) >>
         13]++;
  }
}

// Each bin's terms are rounded in their order.
KERNEL void drain(float *restrict levels, const uint8_t *tank,
                  const float *flow, long n) {
  for (long i = 0; i < n; i++)
    levels[tank[i] & 3] -= flow[i] * 0.3f;
}

KERNEL void ranks(uint32_t *restrict seen, uint32_t *restrict rank,
                  const uint8_t *key, long n) {
  for (long i = 0; i < n; i++)
    rank[i] = seen[key[i] & 3]++;
}

void trial(long n) {
  brightness(ARRAY(uint32_t, 8), ARRAY(uint32_t, n), n);
  uint32_t *both = ARRAY(uint32_t, n + 8);
  brightness(both + (n / 2), both, n);
  drain(ARRAY(float, 4), ARRAY(uint8_t, n), ARRAY(float, n), n);
  ranks(ARRAY(uint32_t, 4), ARRAY(uint32_t, n), ARRAY(uint8_t, n), n);
}
