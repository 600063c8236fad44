// A test that changes only in the last iterations needs no mask. Scalar code
// runs those.
//
// REQUIRES: avx2
// RUN: %force(fixup.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan fixup.
// CHECK-LABEL: @gaps(
// CHECK-NOT: llvm.masked
KERNEL void gaps(int *restrict twice, int *restrict gap, const int *in,
                 long n) {
  for (long i = 0; i < n; i++) {
    twice[i] = in[i] ^ 2;
    if (i < n - 2)
      gap[i] = in[i + 2] ^ in[i];
  }
}

// CHECK-LABEL: @backward(
// CHECK-NOT: llvm.masked
// CHECK: ret void
KERNEL void backward(int *restrict out, int *restrict first, const int *in,
                     long n) {
  for (long i = n - 1; i >= 0; i--) {
    out[i] = in[i];
    if (i < 3)
      first[i] = in[i];
  }
}

void trial(long n) {
  gaps(ARRAY(int, n), ARRAY(int, n > 2 ? n - 2 : 0), ARRAY(int, n), n);
  backward(ARRAY(int, n), ARRAY(int, 3), ARRAY(int, n), n);
}
