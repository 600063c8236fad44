// Narrow integers are extended with no needless shuffle, and without waiting
// for a register's old contents.
//
// REQUIRES: avx2
// RUN: %force(v8) -march=x86-64
// RUN: %check --check-prefix=SSE2
// RUN: %compare
// RUN: %force(v8) -march=x86-64-v3
// RUN: %check --check-prefix=AVX2
// RUN: %compare
#include "trial.h"

// SSE2-LABEL: @dequantize(
// SSE2: lw.body{{.*}}:
// SSE2: ashr <8 x i32> %{{.*}}, splat (i32 24)
KERNEL void dequantize(float *restrict out, const int8_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (float)in[i] * 0.5F;
}

// AVX2-LABEL: @split_stereo(
// AVX2: lw.body{{.*}}:
// AVX2-DAG: and <8 x i32> %{{.*}}, splat (i32 65535)
// AVX2-DAG: lshr <8 x i32> %{{.*}}, splat (i32 16)
KERNEL void split_stereo(float *restrict left, float *restrict right,
                         const uint16_t *in, long n) {
  for (long i = 0; i < n; i++)
    left[i] = in[2 * i], right[i] = in[(2 * i) + 1];
}

__attribute__((optnone)) void trial(long n) {
  dequantize(ARRAY(float, n), ARRAY(int8_t, n), n);
  split_stereo(ARRAY(float, n), ARRAY(float, n), ARRAY(uint16_t, 2 * n), n);
}
