// The lanes are the outer loop's, and go through the inner loop together. Each
// lane keeps the order of its own strict sum or recurrence.
//
// REQUIRES: avx2
// RUN: %force(outer.v8.x2) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan outer.v8.x2.
// CHECK: with plan outer.v8.x2.
// CHECK: with plan outer.{{.*}}select.{{.*}}v8.x2.
// CHECK-LABEL: @filter(
// CHECK: lw.inner{{.*}}:
// CHECK: load float,
// CHECK-COUNT-2: fadd <8 x float>
// CHECK: store <8 x float>
KERNEL void filter(float *out, const float *in, const float *taps, long n,
                   long length) {
  for (long i = n - 1; i >= 0; i--) {
    float sum = 0.1f;
    for (long k = 0; k < length; k++)
      sum += in[i + k] * taps[k];
    out[i] = sum;
  }
}

KERNEL void horner(uint32_t *out, const uint32_t *x, const uint32_t *terms,
                   int n, int degree) {
  for (int i = 0; i < n; i++) {
    uint32_t value = 1;
    for (int k = degree; k >= 0; k--)
      value = value * x[i] + terms[k];
    out[i] = value;
  }
}

// The outer loop's own carried values compose with it.
KERNEL long nearest(const float *columns, const float *point, long n,
                    long dimensions) {
  float least = 1e30f;
  long where = -1;
  for (long i = 0; i < n; i++) {
    float distance = 0;
    for (long k = 0; k < dimensions; k++)
      distance += __builtin_fabsf(columns[k * n + i] - point[k]);
    if (distance < least)
      least = distance, where = i;
  }
  return where;
}

void trial(long n) {
  long k = n % 7;
  filter(ARRAY(float, n), ARRAY(float, n + k - (n + k > 0)), ARRAY(float, k), n,
         k);
  float *shared = ARRAY(float, n + 8);
  filter(shared, shared + 1, ARRAY(float, k), n, k);
  horner(ARRAY(uint32_t, n), ARRAY(uint32_t, n), ARRAY(uint32_t, k + 1), n, k);
  RESULT(nearest(ARRAY(float, n *k), ARRAY(float, k), n, k));
}
