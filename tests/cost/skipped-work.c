// On data that never takes a branch, a gate skips its work as scalar code does,
// also where one vector covers the whole loop.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=x86-64-v3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-LABEL: @columns(
// CHECK: lw.gated{{.*}}:
KERNEL void columns(unsigned *restrict out, const short *in,
                    const unsigned *scales) {
#pragma nounroll
  for (int x = 0; x < 8; x++) {
    unsigned first = in[x] * scales[x], last = first;
    if (in[8 + x] != 0)
      for (int y = 1; y < 8; y++) {
        uint64_t term = (uint64_t)(in[(8 * y) + x] * scales[(8 * y) + x]);
        first += (term * (4433 + y)) >> 11;
        last -= (term * (6270 + y)) >> 11;
      }
    out[x] = first, out[8 + x] = last;
  }
}

__attribute__((optnone)) void trial(long n) {
  short *in = ARRAY(short, 64);
  for (int x = 0; x < 8; x++)
    in[8 + x] = n % 3 && (n >> x) % 2 ? in[8 + x] : 0;
  columns(ARRAY(unsigned, 16), in, ARRAY(unsigned, 64));
}
