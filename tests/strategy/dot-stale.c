// Taps are tested before the guards, so they must not be found through a
// pointer that the nest may store first.
//
// REQUIRES: avx2
// RUN: %force(dot) -O3 -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

#define FILTER(taps, in)                                                       \
  (((taps)[0] * (in)[0] + (taps)[1] * (in)[1] + (taps)[2] * (in)[2]) >> 6)

// CHECK: :[[@LINE+4]]:{{.*}} with plan {{[^ ]*}}dot
KERNEL void read_first(uint8_t *out, const uint8_t *in,
                       const int8_t *const *current, long width, long height) {
  // The store comes after the pointer is read.
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      out[y * width + x] = FILTER(*current, in + y * (width + 2) + x);
}

KERNEL void store_first(uint8_t *out, const int8_t **used, const int8_t *taps,
                        const uint8_t *in, const int8_t *const *current,
                        long width, long height) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      used[y * width + x] = taps;
      out[y * width + x] = FILTER(*current, in + y * (width + 2) + x);
    }
}

void trial(long n) {
  static const int8_t smooth[] = {16, 32, 16};
  const int8_t *taps = smooth, *used[200] = {0};
  long width = n % 100;
  uint8_t *in = ARRAY(uint8_t, 2 * (width + 2));
  read_first(ARRAY(uint8_t, 2 * width), in, &taps, width, 2);
  store_first(ARRAY(uint8_t, 2 * width), used, taps, in, used, width, 2);
}
