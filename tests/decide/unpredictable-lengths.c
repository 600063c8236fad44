// A length that is read anew for each row would mispredict a branching tail.
// Zen 5 has fast masked stores; Zen 3 has none for 16-bit lanes.
//
// REQUIRES: avx2
// RUN: %choose -march=znver3
// RUN: %check -DTAIL=branchless
// RUN: %compare
// RUN: %choose -march=znver5
// RUN: %check -DTAIL=masked
// RUN: %compare-avx512
#include "trial.h"

// CHECK: vectorized with plan {{[a-z0-9.]+}}.[[TAIL]]{{[.:]}}
KERNEL void fill_rows(int16_t *restrict slots, const uint8_t *lengths,
                      long rows, int16_t value) {
  for (long r = 0; r < rows; r++) {
    int16_t *data = slots + r % 16 * 256;
    for (int i = 0; i < lengths[r]; i++)
      data[i] = value + r;
  }
}

void trial(long n) {
  fill_rows(ARRAY(int16_t, 16 * 256), ARRAY(uint8_t, n), n, 258);
}
