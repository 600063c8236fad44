// A tuple of twelve floats, or six bytes, stays in vector registers from one trip to the next.
//
// REQUIRES: avx2
// RUN: %force(tuple.v1.x1) -O3 -march=znver3
// RUN: llc %t.ll -o - | FileCheck %s
// RUN: %compare
#include "trial.h"

// CHECK-LABEL: smooth:
// CHECK: %lw.{{tail|body}}
// CHECK-NOT: {{vinsertps|vextractps|vshufps|vmovshdup}}
// CHECK: j{{[a-z]+}} .LBB
KERNEL void smooth(float *restrict state, const float *restrict rates,
                   const float *frames, long n) {
  for (long i = 0; i < n; i++)
#pragma unroll
    for (int c = 0; c < 12; c++)
      state[c] = (state[c] * rates[c]) + frames[(12 * i) + c];
}

// CHECK-LABEL: running_colour:
// CHECK: %lw.{{tail|body}}
// CHECK-NOT: vpinsrb
// CHECK: j{{[a-z]+}} .LBB
KERNEL void running_colour(uint8_t *restrict state, const uint8_t *pixels,
                           long n) {
  for (long i = 0; i < n; i++)
#pragma unroll
    for (int c = 0; c < 6; c++)
      state[c] = (state[c] >> 1) + pixels[(6 * i) + c];
}

void trial(long n) {
  running_colour(ARRAY(uint8_t, 6), ARRAY(uint8_t, 6 * n), n);
  smooth(ARRAY(float, 12), ARRAY(float, 12), ARRAY(float, 12 * n), n);
}
