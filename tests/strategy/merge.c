// Partial results that are only ever combined are one reduction, however that
// is spelled. One that is also seen alone stays apart.
//
// REQUIRES: avx2
// RUN: %force(merge.reroll.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

#define SUMS                                                                   \
  int32_t a = 1, b = 2, c = 3, d = 4;                                          \
  for (long i = 0; i < 4 * n; i += 4)                                          \
  c += x[i + 2], a = x[i] + a, d += x[i + 3], b += x[i + 1]

// CHECK-COUNT-2: with plan merge.reroll.{{.*}}v8.x1.
// CHECK-NOT: with plan
// CHECK-LABEL: @tree(
// CHECK: @llvm.vector.reduce.add
// The other partial sums could overflow where these do not.
// CHECK-NOT: add nsw i32
// CHECK: ret i32
KERNEL int32_t tree(const int16_t *x, long n) {
  SUMS;
  return (a + c) + (d + b);
}

KERNEL int32_t chain(const int16_t *x, long n, int32_t start) {
  SUMS;
  return start + d + a + b + c;
}

KERNEL int32_t seen_alone(const int16_t *x, long n) {
  SUMS;
  return (a + b + c + d) ^ b;
}

void trial(long n) {
  const int16_t *x = ARRAY(int16_t, 4 * n);
  RESULT(tree(x, n));
  RESULT(chain(x, n, -5));
  RESULT(seen_alone(x, n));
}
