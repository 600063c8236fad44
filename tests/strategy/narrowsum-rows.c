// The terms of a row stay narrow until their neighbours have been added.
//
// REQUIRES: avx2
// RUN: %force(narrowsum) -O3 -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan rowtree.narrowsum.
// CHECK: with plan block.regroup.narrowsum.
// CHECK-LABEL: @scale(
// CHECK: load <8 x i8>
// CHECK: pmadd.wd
KERNEL void scale(int16_t *out, const uint8_t *in, const int16_t (*bank)[8],
                  int step, long n) {
  for (int x = 0, at = 0; x < n; x++, at += step) {
    int sum = 0;
    for (int k = 0; k < 8; k++)
      sum += (in + (at >> 4))[k] * bank[at & 15][k];
    out[x] = sum >> 7;
  }
}

// CHECK-LABEL: @variance(
// CHECK-DAG: psad.bw
// CHECK-DAG: pmadd.wd
KERNEL unsigned variance(const uint8_t *p, long pitch) {
  unsigned sum = 0, squares = 0;
  for (int y = 0; y < 4; y++, p += pitch)
    for (int x = 0; x < 8; x++) {
      sum += p[x];
      squares += p[x] * p[x];
    }
  return squares - (sum * sum >> 5);
}

void trial(long n) {
  scale(ARRAY(int16_t, n), ARRAY(uint8_t, (23 * (n - 1) >> 4) + 8),
        (int16_t (*)[8])ARRAY(int16_t, 128), 23, n);
  RESULT(variance(ARRAY(uint8_t, 3 * n + 8), n));
}
