// On data that never takes a branch, a gate skips its work as scalar code does.
// That holds too where one vector covers the whole loop, so that the gate is in
// no loop. Priced as always open, it would lose to a plan of two half vectors.
//
// REQUIRES: avx2
// RUN: %force(disable=dot,widen) -O3 -march=x86-64-v3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: remark: vectorized with plan {{.*}}widen.v8.x1
// CHECK-LABEL: @columns(
// CHECK: lw.gated{{.*}}:
KERNEL void columns(unsigned *restrict out, const short *in) {
#pragma nounroll
  for (int x = 0; x < 8; x++) {
    unsigned sum = in[x], weight = in[8 + x];
    if (weight != 0)
#pragma unroll
      for (int y = 0; y < 24; y++)
        sum += (weight * (4433 + y)) >> ((y + 1) % 7);
    out[x] = sum;
  }
}

__attribute__((optnone)) void trial(long n) {
  short *in = ARRAY(short, 16);
  for (int x = 0; x < 8; x++)
    in[8 + x] = n % 3 && (n >> x) % 2 ? in[8 + x] : 0;
  columns(ARRAY(unsigned, 8), in);
}
