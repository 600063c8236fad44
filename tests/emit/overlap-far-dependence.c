// An overlapping tail reads what earlier vectors have stored, also where the
// distance is too long to stand in the way of vectors.
//
// REQUIRES: avx2
// RUN: %force(widen.v2.x1.overlap) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v2.x1.overlap
KERNEL void echo(uint64_t *restrict samples, const uint8_t *gains, long n) {
  for (long i = 0; i < n; i++)
    samples[i + 19] = samples[i] + gains[i];
}

void trial(long n) { echo(ARRAY(uint64_t, n + 19), ARRAY(uint8_t, n), n); }
