// A pack takes whole blocks, so other lengths are clamped before they narrow.
//
// REQUIRES: avx2
// RUN: %force(block) -O3 -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan block.

static inline int clip(int v, int low, int high) {
  v = v < low ? low : v;
  return v > high ? high : v;
}

KERNEL void twelve_words(int16_t *restrict out, const int16_t *a,
                         const int16_t *b) {
#pragma unroll
  for (int c = 0; c < 12; c++)
    out[c] = clip(((int16_t)(a[c] ^ b[c]) * (int16_t)(a[c] | b[c])) >> 18,
                  -1000, 1000);
}

KERNEL void eight_pixels(uint8_t *restrict out, const uint8_t *a,
                         const uint8_t *b) {
#pragma unroll
  for (int c = 0; c < 24; c++)
    out[c] = clip(((a[c] ^ b[c]) * 77 - (a[c] | b[c]) * 13) >> 6, 16, 235);
}

void trial(long n) {
  twelve_words(ARRAY(int16_t, 12), ARRAY(int16_t, 12), ARRAY(int16_t, 12));
  eight_pixels(ARRAY(uint8_t, 24), ARRAY(uint8_t, 24), ARRAY(uint8_t, 24));
}
