// A range with a step that is known only at run time ends on "i == last", as in
// Julia. A tuple that is only combined after such a loop leaves it as one
// value.
//
// REQUIRES: avx2
// RUN: %force(tuple.v1.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

#define SUMS                                                                   \
  int32_t a = 1, b = 2, c = 3, d = 4;                                          \
  for (long i = first;; i += step) {                                           \
    a += x[i], b += x[i + 1], c += x[i + 2], d += x[i + 3];                    \
    if (i == last)                                                             \
      break;                                                                   \
  }

// CHECK-COUNT-2: with plan tuple.v1.x1.
// CHECK-LABEL: @combined(
// CHECK: udiv i64
// CHECK-NOT: extractelement
// CHECK: @llvm.vector.reduce.add.v4i32
// CHECK-NOT: extractelement
KERNEL int32_t combined(const int32_t *x, long first, long step, long last) {
  SUMS;
  return (a + c) + (d + b);
}

// CHECK-LABEL: @seen_alone(
// CHECK: extractelement
KERNEL int32_t seen_alone(const int32_t *x, long first, long step, long last) {
  SUMS;
  return (a + b + c + d) ^ b;
}

void trial(long n) {
  int32_t *x = ARRAY(int32_t, 5 * n + 4);
  for (long i = 0; i < 5 * n + 4; i++)
    x[i] %= 1000;
  for (long step = 0; step <= 5; step++) {
    RESULT(combined(x, 0, step, step * n));
    RESULT(combined(x, step * n, -step, 0));
    RESULT(seen_alone(x, 0, step, step * n));
  }
}
