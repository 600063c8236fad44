// A tally makes at most eight updates in a trip, even where its bins are bytes.
//
// REQUIRES: avx2
// RUN: %force(tally) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan tally.v8.x1
KERNEL void parities(uint32_t *restrict bins, const int8_t *bytes, long n) {
  for (long i = 0; i < n; i++)
    bins[bytes[i] & 1]++;
}

void trial(long n) { parities(ARRAY(uint32_t, 2), ARRAY(int8_t, n), n); }
