// What is used after a re-rolled loop must be the value of the right copy.
//
// REQUIRES: avx2
// RUN: %force(reroll) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: reroll-escaping-value.c:[[@LINE+3]]:{{.*}} with plan reroll.
KERNEL long index_escapes(uint32_t *data, long n) {
  long i = 0;
  for (; i < n; i += 3) {
    data[i] *= 5;
    data[i + 1] *= 5;
    data[i + 2] *= 5;
  }
  return i;
}

// The last iteration of the re-rolled loop is not the one that computes this.
KERNEL uint32_t middle_escapes(uint32_t *data, long n) {
  uint32_t middle = 0;
  for (long i = 0; i < n; i += 3) {
    data[i] *= 5;
    middle = data[i + 1] *= 5;
    data[i + 2] *= 5;
  }
  return middle;
}

void trial(long n) {
  RESULT(index_escapes(ARRAY(uint32_t, n + 2), n));
  RESULT(middle_escapes(ARRAY(uint32_t, n + 2), n));
}
