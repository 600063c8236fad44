// Without a forced width, a vector is one register of the target.
//
// REQUIRES: avx2
// RUN: %force(widen) -march=x86-64
// RUN: %check -DLANES=4
// RUN: %compare
// RUN: %force(widen) -march=x86-64-v3
// RUN: %check -DLANES=8
// RUN: %compare
// RUN: %force(widen) -march=znver5
// RUN: %check -DLANES=16
// RUN: %compare-avx512
// RUN: %force(widen) --target=aarch64-linux-gnu -mcpu=neoverse-n1 -ffreestanding
// RUN: %check -DLANES=4
// RUN: %if qemu-aarch64 %{ %compare-aarch64 %}
//
// A width that the user prefers holds too.
// RUN: %force(widen) -march=znver5 -mprefer-vector-width=256
// RUN: %check -DLANES=8 --implicit-check-not='<16 x'
// RUN: %force(widen) -march=znver3 -mprefer-vector-width=128
// RUN: %check -DLANES=4 --implicit-check-not='<8 x'
#include "trial.h"

// CHECK: with plan widen.v[[LANES]].
// CHECK: fmul <[[LANES]] x float>
KERNEL void square(float *restrict out, const float *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] * in[i];
}

void trial(long n) { square(ARRAY(float, n), ARRAY(float, n), n); }
