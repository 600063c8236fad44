// Two sides store to two arrays, in different orders. The stores are merged
// behind a guard, which one array for both must fail.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1.scalartail) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.
// CHECK-NOT: llvm.masked
KERNEL void route(int *a, int *b, const int *in, long n) {
  for (long i = 0; i < n; i++) {
    int v = in[i];
    if (v & 1) {
      a[i] = v * 3;
      b[i] = v >> 2;
    } else {
      b[i] = 7;
      a[i] = v ^ 9;
    }
  }
}

void trial(long n) {
  int *in = ARRAY(int, n), *both = ARRAY(int, n);
  for (long i = 0; i < n; i++)
    in[i] >>= 3;
  route(ARRAY(int, n), ARRAY(int, n), in, n);
  route(both, both, in, n);
}
