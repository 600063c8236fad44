// A computation that must be wide somewhere is narrow wherever it can be.
//
// REQUIRES: avx2
// RUN: %force(disable=dot,narrowpart.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-LABEL: @luma(
// CHECK-COUNT-3: mul <16 x i16>
// CHECK: to <16 x i32>
KERNEL void luma(int32_t *restrict out, const uint8_t *r, const uint8_t *g,
                 const uint8_t *b, long n) {
  for (long i = 0; i < n; i++)
    out[i] = ((77 * r[i]) + (150 * g[i]) + (29 * b[i]) + 128) >> 8;
}

// CHECK-LABEL: @reconstruct(
// CHECK: ashr <16 x i32>
// CHECK: mul <16 x i16>
KERNEL void reconstruct(int16_t *restrict out, const int32_t *residue,
                        const uint8_t *a, const uint8_t *b, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (int16_t)(((residue[i] >> 20) + (5 * a[i]) - (3 * b[i])) >> 3);
}

void trial(long n) {
  luma(ARRAY(int32_t, n), ARRAY(uint8_t, n), ARRAY(uint8_t, n),
       ARRAY(uint8_t, n), n);
  reconstruct(ARRAY(int16_t, n), ARRAY(int32_t, n), ARRAY(uint8_t, n),
              ARRAY(uint8_t, n), n);
}
