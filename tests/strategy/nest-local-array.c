// An array that lives for one row is kept as values, which the inner loop
// carries.
//
// REQUIRES: avx2
// RUN: %force(outer.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan outer.

// CHECK-LABEL: @commonest(
// CHECK: lw.inner{{.*}}:
// CHECK-COUNT-4: phi <8 x i32>
KERNEL void commonest(int *restrict out, const int *a, long n, long m) {
  for (long i = 0; i < n; i++) {
    int seen[4] = {0};
    for (long j = 0; j < m; j++)
      seen[a[(i * m) + j] & 3]++;
    int best = 0;
    for (int k = 1; k < 4; k++)
      best = seen[k] > seen[best] ? k : best;
    out[i] = best;
  }
}

KERNEL void up_to_mark(float *restrict out, const float *x, const uint8_t *kind,
                       long n, long m) {
  for (long i = 0; i < n; i++) {
    float sums[2] = {x[i], 1};
    for (long j = 0; j < m && kind[(j * n) + i] > 20; j++)
      sums[kind[(j * n) + i] & 1] += x[i];
    out[i] = sums[0] - sums[1];
  }
}

__attribute__((optnone)) void trial(long n) {
  long m = n % 19;
  commonest(ARRAY(int, n), ARRAY(int, n *m), n, m);
  up_to_mark(ARRAY(float, n), ARRAY(float, n), ARRAY(uint8_t, n *m), n, m);
}
