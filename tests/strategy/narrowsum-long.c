// Terms of 32 bits go into a sum of 64 as even and odd lanes, with no shuffle.
//
// REQUIRES: avx2
// RUN: %force(narrowsum.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-3: with plan widen.narrowsum.v8.x1.

// CHECK-LABEL: @dot(
// CHECK: lw.body{{.*}}:
// CHECK-NOT: {{sext|shufflevector}}
// CHECK-COUNT-2: mul <4 x i64>
KERNEL uint64_t dot(const int32_t *a, const int32_t *b, long n) {
  uint64_t sum = 0;
  for (long i = 0; i < n; i++)
    sum += (int64_t)a[i] * b[i];
  return sum;
}

KERNEL uint64_t energy(const uint32_t *a, long n) {
  uint64_t sum = 7;
  for (long i = n - 1; i >= 0; i--)
    sum += (uint64_t)a[i] * a[i];
  return sum;
}

KERNEL uint64_t steps(const uint32_t *a, long n) {
  uint64_t sum = 0;
  for (long i = 0; i < n; i++)
    sum += a[i + 1] - a[i];
  return sum;
}

void trial(long n) {
  RESULT(dot(ARRAY(int32_t, n), ARRAY(int32_t, n), n));
  RESULT(energy(ARRAY(uint32_t, n), n));
  RESULT(steps(ARRAY(uint32_t, n + 1), n));
}
