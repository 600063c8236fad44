// The two stores of an iteration overlap. They are one store of a finer loop
// only if they come in the order of their addresses.
//
// REQUIRES: avx2
// RUN: %force(reroll) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-NOT: with plan {{[^ ]*}}reroll
// CHECK: :[[@LINE+2]]:{{.*}} with plan {{[^ ]*}}reroll
KERNEL void low_first(char *restrict out, const long *restrict in, long n) {
  for (long i = 0; i < n; i++) {
    __builtin_memcpy(out + 8 * i, &in[2 * i], 8);
    __builtin_memcpy(out + 8 * i + 4, &in[2 * i + 1], 8);
  }
}

// CHECK-NOT: with plan {{[^ ]*}}reroll
KERNEL void high_first(char *restrict out, const long *restrict in, long n) {
  for (long i = 0; i < n; i++) {
    __builtin_memcpy(out + 8 * i + 4, &in[2 * i + 1], 8);
    __builtin_memcpy(out + 8 * i, &in[2 * i], 8);
  }
}

void trial(long n) {
  low_first(ARRAY(char, 8 * n + 4), ARRAY(long, 2 * n), n);
  high_first(ARRAY(char, 8 * n + 4), ARRAY(long, 2 * n), n);
}
