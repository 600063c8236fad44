// The first member reads 9 entries and the others 16. The output covers only
// those that the first does not reach.
//
// REQUIRES: avx2
// RUN: %force(lookup.tuple.v2.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan lookup.tuple
KERNEL void translate(uint8_t *out, const uint8_t *restrict in,
                      const uint8_t *table, long n) {
  for (long i = 0; i < n; i++) {
    uint8_t row[8];
#pragma unroll
    for (int m = 0; m < 8; m++)
      row[m] = table[in[(i * 40) + m] & (m ? 15 : 8)];
#pragma unroll
    for (int m = 0; m < 8; m++)
      out[(i * 40) + m] = row[m] + 1;
  }
}

__attribute__((optnone)) void trial(long n) {
  uint8_t *table = ARRAY(uint8_t, (40 * n) + 64);
  translate(table + 10, ARRAY(uint8_t, 40 * n), table, n);
}
