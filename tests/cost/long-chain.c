// One iteration is a long chain, so each value gets two registers. Bytes do
// not, since a mask has at most 64 lanes.
//
// REQUIRES: avx2
// RUN: %choose -march=znver5 -ffp-contract=on
// RUN: %check
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan widen.v32.
KERNEL void series(float *y, const float *x, long n) {
  for (long i = 0; i < n; i++) {
    float total = 0.1f;
#pragma unroll
    for (int k = 1; k <= 24; k++)
      total = total * x[i] + 1.f / k;
    y[i] = total;
  }
}

// CHECK-NOT: v128
KERNEL unsigned char digest(const unsigned char *in) {
  unsigned char product = 1;
  for (int i = 0; i < 200; i++) {
    unsigned char value = in[i];
#pragma unroll
    for (int k = 1; k <= 9; k++)
      value = value * in[i] + k;
    product *= value | 1;
  }
  return product;
}

__attribute__((optnone)) void trial(long n) {
  RESULT(digest(ARRAY(unsigned char, 200)));
}
