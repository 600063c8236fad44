// Like statements with a branch each become one with masks, also in a loop that
// takes no plan.
//
// REQUIRES: avx2
// RUN: %force(block) -O3 -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan block.

// Every path stores, so the store needs no mask.
// CHECK-LABEL: @settle(
// CHECK-NOT: masked
// CHECK: store <4 x i32>
KERNEL void settle(uint32_t *restrict out, const int *a, const int *b) {
  for (int c = 0; c < 4; c++)
    if (a[c] > b[c])
      out[c] = (uint32_t)a[c] * a[c];
    else if (a[c] < 0)
      out[c] = b[c] * 7u;
    else
      out[c] += a[c];
}

// CHECK-LABEL: @follow(
// CHECK: fdiv <{{4|8}} x float>
KERNEL void follow(float *restrict out, const float *rows, const uint8_t *next,
                   long n, float limit) {
  for (long i = 0, at = 0; i < n; i++, at = next[at] % 8, out += 8)
#pragma unroll
    for (int c = 0; c < 8; c++)
      if (rows[8 * at + c] > limit)
        out[c] = limit / (rows[8 * at + c] + 100);
}

void trial(long n) {
  settle(ARRAY(uint32_t, 4), ARRAY(int, 4), ARRAY(int, 4));
  follow(ARRAY(float, 8 * n), ARRAY(float, 64), ARRAY(uint8_t, 8), n, 1);
  float *fixed = ARRAY(float, 8 * n);
  make_read_only(fixed);
  follow(fixed, ARRAY(float, 64), ARRAY(uint8_t, 8), n, 1e9f);
}
