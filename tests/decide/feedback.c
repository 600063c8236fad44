// A filter that reads its own last result is as slow as the way from that to
// the next.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=x86-64-v3 -fwrapv
// RUN: %check
// RUN: %compare -fwrapv
#include "trial.h"

// LLVM would send the newest sample through a vector and a horizontal sum.
// Scalar code keeps it in a register.
// CHECK-LABEL: @restore(
// CHECK-NOT: vector.reduce
// CHECK: store_forwarded
// CHECK-NOT: vector.reduce
// CHECK: ret void
KERNEL void restore(int *restrict x, const int *restrict residual,
                    const int *restrict taps, int shift, long n) {
  for (long i = 0; i < n; i++) {
    int sum = 0;
    for (int back = 8; back > 0; back--)
      sum += taps[back - 1] * x[i - back];
    x[i] = residual[i] + (sum >> shift);
  }
}

// Our last vector would span the store that the row before has just made.
// CHECK-LABEL: @predict(
// CHECK-NOT: lw.
// CHECK: ret void
KERNEL void predict(int16_t *x, const int16_t *taps, int order, long n) {
  for (long i = 0; i < n; i++) {
    int16_t next = 0;
    for (int j = 0; j < order; j++)
      next = (int16_t)(next + (taps[j] * x[i + j]));
    x[i + order] = next;
  }
}

__attribute__((optnone)) void trial(long n) {
  restore(ARRAY(int, n + 8) + 8, ARRAY(int, n), ARRAY(int, 8), 3, n);
  predict(ARRAY(int16_t, n + 12), ARRAY(int16_t, 12), 12, n);
}
