// The x86 back end turns these selects into branches on data, so scalar code is
// far slower than its count of operations says.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=znver5
// RUN: %check
// RUN: %compare-avx512
#include "trial.h"

static int distance(int a, int b) { return __builtin_abs(a - b); }

// CHECK: vectorized with plan tuple.
KERNEL void follow(uint8_t *restrict row, const uint8_t *restrict steps,
                   const uint8_t *restrict above, long pixels) {
  uint8_t left[4] = {0}, corner[4] = {0};
  for (long p = 0; p < pixels; p++)
    for (int c = 0; c < 4; c++) {
      int up = above[4 * p + c], aim = left[c] + up - corner[c];
      int near = distance(aim, up) < distance(aim, left[c]) ? up : left[c];
      near = distance(aim, corner[c]) < distance(aim, near) ? corner[c] : near;
      row[4 * p + c] = left[c] = steps[4 * p + c] + near;
      corner[c] = up;
    }
}

void trial(long n) {
  follow(ARRAY(uint8_t, 4 * n), ARRAY(uint8_t, 4 * n), ARRAY(uint8_t, 4 * n),
         n);
}
