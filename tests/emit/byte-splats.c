// A constant added to a splat of the last of 64 bytes would hang the back end.
//
// REQUIRES: avx2
// RUN: %force(scan.v64.x2) -march=znver4
// RUN: %check
// RUN: timeout 60 llc %t.ll -o /dev/null
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan scan.
KERNEL void totals(unsigned char *restrict out, const unsigned char *in) {
  unsigned char total = 1;
  for (int i = 0; i < 200; i++)
    out[i] = total += in[i];
}

__attribute__((optnone)) void trial(long n) {
  totals(ARRAY(unsigned char, 200), ARRAY(unsigned char, 200));
}
