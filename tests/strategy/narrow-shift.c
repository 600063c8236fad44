// A shift by an amount that is known only at run time stays in narrow lanes.
//
// REQUIRES: avx2
// RUN: %force(narrow.v16) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-LABEL: @up(
// CHECK: mul <16 x i16>
KERNEL void up(uint16_t *restrict out, const uint16_t *in, int by, long n) {
  for (long i = 0; i < n; i++)
    out[i] = ((unsigned)in[i] << by) - 8192;
}

// CHECK-LABEL: @down(
// CHECK: ashr <16 x i16>
KERNEL void down(int16_t *restrict out, const int16_t *in, int by, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] >> by;
}

void trial(long n) {
  up(ARRAY(uint16_t, n), ARRAY(uint16_t, n), n % 32, n);
  down(ARRAY(int16_t, n), ARRAY(int16_t, n), n % 32, n);
}
