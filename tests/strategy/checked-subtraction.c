// Vector code subtracts only while no overflow is possible, in either
// direction. Scalar code finds the iteration that overflows.
//
// REQUIRES: avx2
// RUN: %force(checked.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}checked.
// CHECK-LABEL: @withdraw(
// CHECK-DAG: {{add|sub}} <8 x i32>
// CHECK-DAG: @llvm.ssub.with.overflow.i32
// CHECK-LABEL: @trial(
KERNEL long withdraw(const int *amounts, int balance, long n) {
  for (long i = 0; i < n; i++)
    if (__builtin_sub_overflow(balance, amounts[i], &balance))
      return INT64_MIN + i;
  return balance;
}

void trial(long n) {
  int *amounts = ARRAY(int, n + 2);
  for (long i = 0; i < n; i++)
    amounts[i] &= 63;
  RESULT(withdraw(amounts, 0, n));
  RESULT(withdraw(amounts, INT32_MIN + 16 * n, n));
  // The least number has no negative, though the whole difference fits.
  amounts[n / 2] = INT32_MIN;
  amounts[n / 2 + 1] = INT32_MAX;
  RESULT(withdraw(amounts, 0, n));
  RESULT(withdraw(amounts, 64 * n, n));
}
