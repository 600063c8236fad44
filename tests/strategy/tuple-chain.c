// A byte recurrence is carried in the lanes that it is worked on in, and terms
// that cancel leave its chain.
//
// REQUIRES: avx2
// RUN: %force(tuple.chain.v1.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

static int distance(int x, int y) { return __builtin_abs(x - y); }

// CHECK: with plan tuple.{{.*}}chain.v1.x1.
// CHECK: lw.tail{{.*}}:
// CHECK: [[LEFT:%.*]] = phi <4 x i16>
// CHECK: and <4 x i16> [[LEFT]], splat (i16 255)
KERNEL int predict(uint8_t *restrict row, const uint8_t *residual,
                   const uint8_t *above, long n) {
  uint8_t left[4] = {9, 200, 3, 255}, corner[4] = {0};
  for (long i = 0; i < n; i++)
#pragma clang loop unroll(full)
    for (int c = 0; c < 4; c++) {
      int up = above[4 * i + c], guess = left[c] + up - corner[c];
      int best = distance(guess, up) < distance(guess, left[c]) ? up : left[c];
      left[c] = residual[4 * i + c] +
                (distance(guess, corner[c]) < distance(guess, best) ? corner[c]
                                                                    : best);
      corner[c] = up;
      row[4 * i + c] = left[c];
    }
  return left[2];
}

void trial(long n) {
  RESULT(predict(ARRAY(uint8_t, 4 * n), ARRAY(uint8_t, 4 * n),
                 ARRAY(uint8_t, 4 * n), n));
}
