// "i - j - 1" loses its nsw, and InstCombine then folds the element's size into
// its extension. The address is affine all the same.
//
// REQUIRES: avx2
// RUN: %choose -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: :[[#@LINE+3]]:3: remark: vectorized with plan outer.
KERNEL void residual(int *restrict out, const int *x, const int *taps, int n,
                     int order) {
  for (int i = order; i < n; i++) {
    long sum = 0;
    for (int j = 0; j < order; j++)
      sum += (long)(taps[j] >> 8) * x[i - j - 1];
    out[i] = (int)(sum >> 12);
  }
}

KERNEL unsigned short mirrored(const unsigned short *x, int last, int n) {
  unsigned short bits = 0;
  for (int j = 0; j < n; j++)
    bits ^= x[last - j - 1] + j;
  return bits;
}

__attribute__((optnone)) void trial(long n) {
  for (int order = 0; order < 40; order += 13)
    residual(ARRAY(int, n), ARRAY(int, n), ARRAY(int, order), n, order);
  unsigned short *x = ARRAY(unsigned short, n);
  RESULT(mirrored(x, n, n));
  RESULT(mirrored(x + n, 0, n));
}
