// Minima keep scalar code's answer on ties, signed zeros and NaNs. That holds
// whether a plan takes the two reductions or they are refused.
//
// REQUIRES: avx2
// RUN: %force(v8.x2) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.x2.
// CHECK: fcmp olt <8 x float>
KERNEL void pairwise(float *restrict out, const float *a, const float *b,
                     long n) {
  for (long i = 0; i < n; i++)
    out[i] = a[i] < b[i] ? a[i] : b[i];
}

KERNEL float least(const float *in, long n) {
  float best = 1;
  for (long i = 0; i < n; i++)
    best = best < in[i] ? best : in[i];
  return best;
}

KERNEL long first_least(const uint8_t *in, long n) {
  long where = -1;
  for (long i = 0, best = 4; i < n; i++)
    if (in[i] % 4 < best)
      best = in[i] % 4, where = i;
  return where;
}

__attribute__((optnone)) static float *awkward(long n) {
  static const float values[] = {0.0f, -0.0f, 1, __builtin_nanf("")};
  float *array = ARRAY(float, n);
  for (long i = 0; i < n; i++)
    array[i] = values[(int)array[i] & 3];
  return array;
}

void trial(long n) {
  pairwise(ARRAY(float, n), awkward(n), awkward(n), n);
  RESULT(least(awkward(n), n));
  RESULT(first_least(ARRAY(uint8_t, n), n));
}
