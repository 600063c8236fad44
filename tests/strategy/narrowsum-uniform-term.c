// A term that is the same in every lane counts once for each iteration, and not
// for the lanes that a tail repeats or masks.
//
// REQUIRES: avx2
// RUN: %force(narrowsum.v16.overlap) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(narrowsum.v16.masked) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}narrowsum.
// CHECK: @llvm.x86.avx2.pmadd.wd
KERNEL int biased_dot(const short *a, const short *b, short bias, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += a[i] * b[i] + bias;
  return total;
}

void trial(long n) {
  short *a = ARRAY(short, n);
  for (long i = 0; i < n; i++)
    a[i] %= 8;
  RESULT(biased_dot(a, ARRAY(short, n), 1, n));
}
