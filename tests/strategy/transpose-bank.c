// Each element picks a row of a constant table, which no store can change. The
// rows are loaded whole, and transposed.
//
// REQUIRES: avx2
// RUN: %force(transpose.v8) -O3 -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

const int8_t bank[4][4] = {
    {0, 64, 0, 0}, {-6, 54, 18, -2}, {-4, 36, 36, -4}, {-2, 18, 54, -6}};

// CHECK: with plan transpose.
// CHECK-COUNT-8: load <4 x i8>
KERNEL void drift(uint8_t *out, const uint8_t *in, int at, int step, long n) {
  for (long x = 0; x < n; x++, at += step) {
    const int8_t *taps = bank[at >> 6 & 3];
    out[x] = (taps[0] * in[x] + taps[1] * in[x + 1] + taps[2] * in[x + 2] +
              taps[3] * in[x + 3]) >>
             6;
  }
}

void trial(long n) {
  drift(ARRAY(uint8_t, n), ARRAY(uint8_t, n + 3), 5, 37, n);
}
