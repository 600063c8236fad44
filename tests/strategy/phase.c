// A position in fixed point follows from the iteration's number, and so do the
// bounds of what it reads, which guard that against the stores.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan phase.widen.
KERNEL void stretch(uint8_t *out, const uint8_t *in, int phase, int step,
                    int n) {
  for (int i = 0, at = 0; i < n; i++) {
    out[i] = in[at] + ((in[at + 1] - in[at]) * phase >> 10);
    phase += step;
    at += phase >> 10;
    phase &= 1023;
  }
}

// CHECK: with plan widen.
KERNEL void nearest(float *out, const float *in, int position, int step,
                    int n) {
  for (int i = 0; i < n; i++, position += step)
    out[i] = in[position >> 16] / 3;
}

// CHECK-LABEL: @stretch(
// CHECK: lw.overlap
// CHECK: and <8 x i32> {{.*}}, splat (i32 1023)
__attribute__((optnone)) void trial(long n) {
  for (int step = -700; step < 2048; step += 650) {
    uint8_t *in = ARRAY(uint8_t, (4 * n) + 8);
    stretch(ARRAY(uint8_t, n), in + n + 1, n % 1100, step, n);
    stretch(in + n + 3, in + n + 1, 5, step, n);
    float *wave = ARRAY(float, (4 * n) + 8);
    nearest(ARRAY(float, n), wave + n, 0, step * 64, n);
    nearest(wave + n + 1, wave + n, 0, step * 64, n);
  }
}
