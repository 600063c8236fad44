// Each lane keeps its own best. Ties, zeros of either sign and NaNs still give
// the scalar answer.
//
// REQUIRES: avx2
// RUN: %force(select.v8.x2) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(select.v16) -march=znver4
// RUN: FileCheck %s --check-prefix=WIDE < %t.remarks
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan select.
// CHECK: with plan select.
// WIDE-COUNT-2: with plan {{[^ ]*}}select.

// CHECK-LABEL: @first_lowest(
// CHECK: lw.body{{.*}}:
// CHECK: fcmp {{olt|ogt}} <8 x float>
// CHECK: select <8 x i1>
KERNEL long first_lowest(const float *cost, float *lowest, long n) {
  float best = *lowest;
  long where = -1;
  for (long i = 0; i < n; i++)
    if (cost[i] < best) {
      best = cost[i];
      where = i;
    }
  *lowest = best;
  return where;
}

// CHECK-LABEL: @label_of_last_lowest(
// CHECK: lw.body{{.*}}:
// CHECK: fcmp {{[a-z]+}} <8 x float>
// CHECK: select <8 x i1> {{.*}} <8 x i32>
KERNEL int label_of_last_lowest(const float *cost, const int *labels, long n) {
  float best = 99;
  int label = 0;
  for (long i = 0; i < n; i++)
    if (cost[i] <= best) {
      best = cost[i];
      label = labels[i];
    }
  return label;
}

void trial(long n) {
  float *cost = ARRAY(float, n), *lowest = ARRAY(float, 2);
  const float rare[] = {0.0f, -0.0f, __builtin_nanf(""), 1};
#pragma clang loop vectorize(disable)
  for (long i = 0; i < n; i++)
    if (cost[i] <= 0)
      cost[i] = rare[(int)cost[i] & 3];
  lowest[0] = 99;
  lowest[1] = __builtin_nanf("");
  RESULT(first_lowest(cost, &lowest[0], n));
  RESULT(first_lowest(cost, &lowest[1], n));
  RESULT(label_of_last_lowest(cost, ARRAY(int, n), n));
}
