// Two rare branches meet before they rejoin the loop. A block that only detours
// lead to is a detour too.
//
// REQUIRES: avx2
// RUN: %force(detour.v8.x1) -march=x86-64-v3
// RUN: %check --implicit-check-not=warning:
// RUN: %compare
#include "trial.h"

KERNEL __attribute__((cold)) void too_low(int value) { RESULT(value); }
KERNEL __attribute__((cold)) void too_high(void) { RESULT(999); }

// CHECK: with plan detour.
KERNEL void add(int *restrict out, const int *restrict a, const int *restrict b,
                int *restrict errors, long n) {
  for (long i = 0; i < n; i++) {
    int x = a[i], y = b[i];
    if (x < 0)
      too_low(x);
    else if (y > 999)
      too_high();
    else
      goto valid;
    errors[i] = 1;
  valid:
    out[i] = x + y;
  }
}

void trial(long n) {
  int *a = ARRAY(int, n + 1), *b = ARRAY(int, n + 1);
  for (long i = 0; i < n; i++) {
    a[i] &= 0xFF;
    b[i] &= 0xFF;
  }
  a[n / 3] = -1;
  b[n / 2] = 1000;
  add(ARRAY(int, n), a, b, ARRAY(int, n), n);
}
