// A rare block ends in a computed goto. Its labels' addresses name the original
// blocks, so the loop cannot be copied.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3
// RUN: %check
// RUN: %compare
#include "trial.h"

KERNEL void report(int value) { RESULT(value); }

// CHECK: the computed goto cannot be turned into masks
KERNEL void scale(int *restrict out, const int *restrict in, long n) {
  static void *const handlers[] = {&&even, &&odd};
  for (long i = 0; i < n; i++) {
    int element = in[i];
    if (__builtin_expect(element < 0, 0)) {
      report(element);
      goto *handlers[element & 1];
    even:
      report(9);
    odd:
      report(4);
    }
    out[i] = element * 3 + 1;
  }
}

void trial(long n) {
  int *in = ARRAY(int, n + 1);
  for (long i = 0; i < n; i++)
    in[i] &= 0xFFFF;
  in[n / 3] = -1;
  in[n / 2] = -2;
  scale(ARRAY(int, n), in, n);
}
