// State that another store might reach is carried in registers, behind a guard
// that none does.
//
// REQUIRES: avx2
// RUN: %force(tuple.v1.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(widen.v8.x1) -march=znver3
// RUN: %compare
#include "trial.h"

// CHECK: with plan tuple.
// CHECK: lw.tail{{.*}}:
// CHECK-NEXT: phi <4 x float>
KERNEL void smooth(float *state, float *frames, long n) {
  for (long i = 0; i < n; i++)
#pragma clang loop unroll(full)
    for (int c = 0; c < 4; c++) {
      state[c] += 0.3f * (frames[4 * i + c] - state[c]);
      frames[4 * i + c] = state[c];
    }
}

KERNEL void tally(uint32_t *sum, uint32_t *mixed, uint32_t *out,
                  const uint32_t *in, long n) {
  for (long i = 0; i < n; i++) {
    *sum += in[i];
    out[i] = in[i] * 3;
    *mixed ^= in[i];
  }
}

void trial(long n) {
  smooth(ARRAY(float, 4), ARRAY(float, 4 * n), n);
  float *frames = ARRAY(float, 4 * n + 4);
  smooth(frames + 2 * n, frames, n);
  uint32_t *state = ARRAY(uint32_t, 2), *in = ARRAY(uint32_t, n + 1);
  tally(state, state + 1, ARRAY(uint32_t, n), in, n);
  tally(state, state, ARRAY(uint32_t, n), in, n);
  tally(in + n / 2, state, ARRAY(uint32_t, n), in, n);
}
