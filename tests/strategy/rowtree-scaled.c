// Each row is reduced, and then scaled by the result. A strict maximum from a
// constant may be regrouped: it takes no NaN, and no zero of the other sign.
//
// REQUIRES: avx2
// RUN: %force(rowtree.pack.v8) -O3 -march=znver3 -fno-math-errno
// RUN: %check
// RUN: %compare -lm
#include "trial.h"

// CHECK: with plan {{.*}}rowtree.pack.
// CHECK: fdiv <8 x float>
// CHECK-NOT: @llvm.round.v
// CHECK: store <32 x i8>
KERNEL void shrink(int8_t *restrict out, float *restrict peaks, const float *in,
                   long n) {
  for (long row = 0; row < n; row++, in += 32, out += 32) {
    float peak = 0;
    for (int j = 0; j < 32; j++)
      if (in[j] > peak)
        peak = in[j];
    peaks[row] = peak;
    float factor = 2 / (peak + 4);
    for (int j = 0; j < 32; j++)
      out[j] = __builtin_roundf(__builtin_fmaxf(in[j], -100) * factor);
  }
}

void trial(long n) {
  float *in = ARRAY(float, 32 * n);
  for (long i = 0; i < 32 * n; i++)
    if (i / 32 % 3 == 1)
      in[i] = i % 5 ? -0.0f : -1;
    else if (i % 13 == 0)
      in[i] = __builtin_nanf("");
  shrink(ARRAY(int8_t, 32 * n), ARRAY(float, n), in, n);
}
