// Rows that need the results of earlier rows start together, as far as those
// results are there, and end one by one. Floats keep their order.
//
// REQUIRES: avx2
// RUN: %force(triangle.v4.x2) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %check --check-prefix=CHOSEN
// RUN: %compare
#include "trial.h"

// CHOSEN-COUNT-2: with plan triangle.

// CHECK: triangle.c:[[#@LINE+3]]:{{.*}} with plan triangle.transpose.v4.x2
KERNEL void solve_lower(double *x, const double *lower, const double *b,
                        long n) {
  for (long i = 0; i < n; i++) {
    x[i] = b[i];
    for (long k = 0; k < i; k++)
      x[i] -= lower[(i * n) + k] * x[k] * 0x1p-12;
    x[i] *= 0.75;
  }
}

// CHECK: triangle.c:[[#@LINE+3]]:{{.*}} with plan triangle.v4.x2
KERNEL unsigned mix_by_columns(unsigned *x, const unsigned *weights, int n) {
  unsigned hash = 1;
  for (int i = 0; i < n; i++) {
    unsigned sum = x[i], power = 1;
    for (int k = 2; k < i; k++, power *= 3)
      sum += weights[((long)k * n) + i] * x[k] * power;
    x[i] = sum ^ hash;
    hash = (hash * 31) + power;
  }
  return hash;
}

// The newest result is needed first.
// CHECK-NOT: with plan
KERNEL void newest_first(unsigned *x, const unsigned *weights, long n) {
  for (long i = 0; i < n; i++) {
    unsigned sum = 0;
    for (long k = i - 1; k >= 0; k--)
      sum = (sum * 3) + (weights[(i * n) + k] * x[k]);
    x[i] += sum;
  }
}

// A row reads its own partial sum.
KERNEL void through_diagonal(unsigned *x, const unsigned *weights, long n) {
  for (long i = 0; i < n; i++)
    for (long k = 0; k <= i; k++)
      x[i] += weights[(i * n) + k] * x[k];
}

// CHECK-LABEL: @solve_lower(
// CHECK: fsub <4 x double>
// CHECK-NOT: store <
// CHECK-LABEL: @trial(
__attribute__((optnone)) void trial(long n) {
  n %= 97;
  double *x = ARRAY(double, n), *lower = ARRAY(double, n *n);
  solve_lower(x, lower, ARRAY(double, n), n);
  solve_lower(x, lower, x, n);
  solve_lower(lower, lower, x, n);
  RESULT(mix_by_columns(ARRAY(unsigned, n), ARRAY(unsigned, n *n), (int)n));
  newest_first(ARRAY(unsigned, n), ARRAY(unsigned, n *n), n);
  through_diagonal(ARRAY(unsigned, n), ARRAY(unsigned, n *n), n);
}
