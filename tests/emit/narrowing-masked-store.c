// A masked tail of one lane stores one element, also after a truncation. LLVM's
// back end would store it at its old width.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1.masked) -march=znver4
// RUN: %check
// RUN: %compare-avx512
// RUN: %force(widen.v16.x1.masked) -march=znver4
// RUN: %compare-avx512
// RUN: %force(widen.v8.x1.masked) -march=znver4 -mno-avx512bw
// RUN: %compare-avx512
// RUN: %force(widen.v4.x2.masked) -march=skylake-avx512
// RUN: %compare-avx512
#include "trial.h"

enum { COUNT = 65 };

// CHECK-COUNT-4: with plan widen.v8.x1.masked
// CHECK: @llvm.arithmetic.fence
// CHECK: @llvm.masked.store.v8i8
KERNEL void square(uint8_t *restrict out, const uint8_t *in) {
  for (long i = 0; i < COUNT; i++)
    out[i] = (in[i] * in[i]) >> 8;
}

KERNEL void to_16_bits(int16_t *restrict out, const int32_t *in) {
  for (long i = 0; i < COUNT; i++)
    out[i] = (int16_t)(in[i] >> 9);
}

KERNEL void to_32_bits(uint32_t *restrict out, const uint64_t *in) {
  for (long i = 0; i < COUNT; i++)
    out[i] = in[i] >> 20;
}

KERNEL void to_float_bits(float *restrict out, const uint64_t *in) {
  for (long i = 0; i < COUNT; i++)
    out[i] = (union {
               uint32_t bits;
               float number;
             }){in[i] >> 35}
                 .number;
}

void trial(long n) {
  (void)n;
  square(ARRAY(uint8_t, COUNT), ARRAY(uint8_t, COUNT));
  to_16_bits(ARRAY(int16_t, COUNT), ARRAY(int32_t, COUNT));
  to_float_bits(ARRAY(float, COUNT), ARRAY(uint64_t, COUNT));
  to_32_bits(ARRAY(uint32_t, COUNT), ARRAY(uint64_t, COUNT));
}
