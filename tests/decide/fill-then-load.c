// A masked store does not forward. So a fill whose last element feeds the next
// fill gets another tail, even where masked stores are fast.
//
// REQUIRES: avx2
// RUN: %choose -march=znver5
// RUN: %check --implicit-check-not=masked
// RUN: %compare-avx512
// RUN: %choose -march=znver3
// RUN: %check --implicit-check-not=masked
// RUN: %compare
#include "trial.h"

// CHECK: vectorized with plan
KERNEL int32_t refill(int32_t *data, int length, const int32_t *last,
                      int repeats) {
  int32_t value = 1;
  for (int r = 0; r < repeats; r++) {
    for (int i = 0; i < length; i++)
      data[i] = value;
    value = *last + 1;
  }
  return value;
}

void trial(long n) {
  int32_t *data = ARRAY(int32_t, n + 1);
  RESULT(refill(data, n + 1, data + n, 5));
}
