// Lanes that are widened only to be truncated again stay where they are.
//
// REQUIRES: avx2
// RUN: %force(interleave.v32.x1.scalartail) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan interleave.

// CHECK-LABEL: @fade(
// CHECK-NOT: zext <32 x i8>
// CHECK: mul <16 x i16>
// CHECK-NOT: trunc <32 x i16>
// CHECK: ret void
KERNEL void fade(uint8_t *restrict out, const uint8_t *triples, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (triples[3 * i] * triples[3 * i + 1] + 127) / 255;
}

KERNEL void mix(int16_t *restrict out, const int16_t *triples, int16_t gain,
                long n) {
  for (long i = 0; i < n; i++)
    out[i] = (triples[3 * i] * gain >> 9) + (triples[3 * i + 1] * 3 >> 2);
}

void trial(long n) {
  fade(ARRAY(uint8_t, n), ARRAY(uint8_t, 3 * n), n);
  mix(ARRAY(int16_t, n), ARRAY(int16_t, 3 * n), n - 70, n);
}
