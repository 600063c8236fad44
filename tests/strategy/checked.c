// Vector code adds only while no overflow is possible. Scalar code finds the
// iteration that overflows.
//
// REQUIRES: avx2
// RUN: %force(checked.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}checked.
// CHECK-LABEL: @sum(
// CHECK-DAG: add <8 x i32>
// CHECK-DAG: icmp {{.*}} i32 {{.*}}, 1073741824
// CHECK-DAG: @llvm.sadd.with.overflow.i32
// CHECK-LABEL: @trial(
KERNEL long sum(const int *terms, int total, long n) {
  for (long i = 0; i < n; i++)
    if (__builtin_add_overflow(total, terms[i], &total))
      return INT64_MIN + i;
  return total;
}

void trial(long n) {
  int *terms = ARRAY(int, n + 2);
  for (long i = 0; i < n; i++)
    terms[i] &= 63;
  RESULT(sum(terms, 0, n));
  RESULT(sum(terms, INT32_MAX - 16 * n, n));
  // Vectors run from any start within half of the range.
  RESULT(sum(terms, INT32_MAX / 2 - 16 * n, n));
  RESULT(sum(terms, INT32_MIN / 2 - 16 * n, n));
  // The whole sum fits, but one partial sum does not.
  terms[n / 2] = INT32_MAX;
  terms[n / 2 + 1] = -INT32_MAX;
  RESULT(sum(terms, 1, n));
  // Each lane is as large as it may be.
  for (long i = 0; i < n; i++)
    terms[i] = (1 << 23) - 1;
  RESULT(sum(terms, INT32_MAX / 2 - 32 * terms[0], n));
}
