// An element that several iterations read is loaded once, and spread out.
//
// REQUIRES: avx2
// RUN: %force(widen.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-5: with plan widen.repeat.
// CHECK-LABEL: @doubled(
// CHECK: load <8 x i8>
// CHECK: shufflevector {{.*}} <i32 0, i32 0, i32 1, i32 1,
KERNEL void doubled(uint8_t *out, const uint8_t *in, int n) {
  for (int x = 0; x < n; x++)
    out[x] = in[x / 2];
}

KERNEL void from_any_phase(int16_t *out, const int16_t *gain, int first,
                           int end) {
  for (int x = first; x < end; x++)
    out[x] *= gain[x >> 2];
}

KERNEL void slower_than_a_vector(int16_t *out, const int16_t *gain, long first,
                                 long end) {
  for (long x = first; x < end; x++)
    out[x] += gain[x >> 5];
}

KERNEL void downward(uint8_t *out, const uint8_t *in, long n) {
  for (long x = n - 1; x >= 0; x--)
    out[x] ^= in[x >> 2];
}

KERNEL void interleaved(uint8_t *out, const uint8_t *uv, long n) {
  for (long x = 0; x < n; x++)
    out[x] = uv[x & ~1] - uv[x | 1];
}

void trial(long n) {
  doubled(ARRAY(uint8_t, n), ARRAY(uint8_t, (n + 1) / 2), n);
  for (int first = 0; first < 4; first++)
    from_any_phase(ARRAY(int16_t, n), ARRAY(int16_t, (n + 3) / 4), first, n);
  slower_than_a_vector(ARRAY(int16_t, n), ARRAY(int16_t, (n + 31) / 32), 7, n);
  downward(ARRAY(uint8_t, n), ARRAY(uint8_t, (n + 3) / 4), n);
  interleaved(ARRAY(uint8_t, n), ARRAY(uint8_t, (n + 1) & ~1), n);
  uint8_t *both = ARRAY(uint8_t, n);
  doubled(both, both, n);
}
