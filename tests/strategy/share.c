// The steps that both sides of a choice take are taken once, here in words.
//
// REQUIRES: avx2
// RUN: %force(share.widen.narrow.v16.x1.scalartail) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan share.widen.narrow.
// CHECK: @llvm.abs.v16i16
// CHECK-COUNT-1: pmulhu
// CHECK-NOT: pmulhu.w(<16 x i16> %
// CHECK: or <16 x i16>
KERNEL int quantize(int16_t *block, const uint16_t *bias, const uint16_t *scale,
                    long n) {
  int any = 0;
  for (long i = 0; i < n; i++) {
    if (block[i] > 0)
      block[i] = (unsigned)(bias[i] + block[i]) * scale[i] >> 16;
    else
      block[i] = -((unsigned)(bias[i] - block[i]) * scale[i] >> 16);
    any |= block[i];
  }
  return any;
}

void trial(long n) {
  int16_t *block = ARRAY(int16_t, n + 1);
  block[n / 2] = INT16_MIN;
  RESULT(quantize(block, ARRAY(uint16_t, n), ARRAY(uint16_t, n), n));
}
