// Channels with a state each, and with a sum, a mask or a table.
//
// REQUIRES: avx2
// RUN: %force(tuple.v1.x1) -O3 -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan tuple.narrowsum.
// CHECK: with plan tuple.
// CHECK: with plan lookup.tuple.

// The terms are narrow, and their sum stays in lanes until the loop has ended.
// CHECK-LABEL: @track(
// CHECK: sub <8 x i16>
// CHECK: @llvm.x86.sse2.pmadd.wd
KERNEL int track(uint8_t *restrict out, const uint8_t *in, long n) {
  uint8_t level[8] = {0};
  int error = 0;
  for (long i = 0; i < n; i++)
    for (int c = 0; c < 8; c++) {
      out[8 * i + c] = level[c] = (level[c] + in[8 * i + c]) >> 1;
      error += __builtin_abs(level[c] - in[8 * i + c]);
    }
  return error;
}

// CHECK-LABEL: @pass_loud(
// CHECK: fcmp ogt <8 x float>
KERNEL void pass_loud(float *restrict out, const float *in, long n,
                      float limit) {
  float level[8] = {0};
  for (long i = 0; i < n; i++)
    for (int c = 0; c < 8; c++) {
      level[c] = level[c] * 0.75f + in[8 * i + c];
      if (level[c] > limit)
        out[8 * i + c] = level[c];
    }
}

// CHECK-LABEL: @decode(
// CHECK: @llvm.x86.avx2.permd
KERNEL void decode(int *restrict out, const uint8_t *in, long n) {
  static const int steps[8] = {1, 3, 5, 9, -1, -3, -5, -9};
  int level[8] = {0};
  for (long i = 0; i < n; i++)
    for (int c = 0; c < 8; c++)
      out[8 * i + c] = level[c] =
          (level[c] * 7 >> 3) + steps[(in[8 * i + c] + level[c]) & 7];
}

void trial(long n) {
  RESULT(track(ARRAY(uint8_t, 8 * n), ARRAY(uint8_t, 8 * n), n));
  pass_loud(ARRAY(float, 8 * n), ARRAY(float, 8 * n), n, 2);
  decode(ARRAY(int, 8 * n), ARRAY(uint8_t, 8 * n), n);
}
