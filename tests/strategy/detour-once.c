// A loop does nothing but make a rare call. Unlike in a search, the last vector
// must not go back over earlier iterations: each call is made once.
//
// REQUIRES: avx2
// RUN: %force(detour.v8.x1) -march=x86-64-v3
// RUN: %check
// RUN: %compare
#include "trial.h"

KERNEL __attribute__((cold)) void report(long i) { RESULT(i); }

// CHECK: with plan detour.
KERNEL void audit(const int *in, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] < 0)
      report(i);
}

void trial(long n) {
  int *in = ARRAY(int, n);
  for (long i = 0; i < n; i++)
    in[i] = i == 7 ? -1 : 1;
  audit(in, n);
}
