// Lanes that stand for no iteration raise no floating-point exception: those of
// a tail, those past an exit, and those whose row has ended.
//
// REQUIRES: avx2
// DEFINE: %{flags} = -march=x86-64-v3 -fno-math-errno
// RUN: %force(masked) %{flags}
// RUN: %check
// RUN: %compare -lm
// RUN: %force(v2.x1.masked) %{flags}
// RUN: %compare -lm
// RUN: %force(branchless) %{flags}
// RUN: %compare -lm
// RUN: %force(ladder) %{flags}
// RUN: %compare -lm
// RUN: %force(outer) %{flags}
// RUN: %check --check-prefix=OUTER
// RUN: %compare -lm
// RUN: %force(exit) %{flags}
// RUN: %compare -lm
// RUN: %choose -O3 -march=znver3 -fno-math-errno
// RUN: %compare -lm
#include "trial.h"
#include <fenv.h>
#include <math.h>

// CHECK-COUNT-5: with plan {{.*}}masked
KERNEL void divide(float *restrict out, const float *a, const float *b,
                   long n) {
  for (long i = 0; i < n; i++)
    out[i] = a[i] / b[i];
}

KERNEL void root(float *restrict out, const float *x, long n) {
  for (long i = 0; i < n; i++)
    out[i] = sqrtf(x[i] - 1);
}

KERNEL void square(float *restrict out, const float *x, float mean, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (x[i] - mean) * (x[i] - mean);
}

KERNEL void round_down(int *restrict out, const float *x, float mean, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (int)(x[i] - mean);
}

KERNEL void product(float *restrict out, const float *x, const float *y,
                    float offset, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (x[i] + offset) * y[i];
}

KERNEL long find(const float *x, long n) {
  for (long i = 0; i < n; i++)
    if (1 / x[i] > 0.9F)
      return i;
  return -1;
}

// OUTER: with plan {{[^ ]*}}outer
KERNEL void harmonic(float *restrict out, const int *terms, long n) {
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (int k = terms[i]; k > 0; k--)
      sum += 1 / (float)k;
    out[i] = sum;
  }
}

#define RAISED(call)                                                           \
  (feclearexcept(FE_ALL_EXCEPT), (call),                                       \
   fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW))

__attribute__((optnone)) void trial(long n) {
  float *out = ARRAY(float, n), *two = ARRAY(float, n), *big = ARRAY(float, n),
        *ends = ARRAY(float, n);
  int *terms = ARRAY(int, n);
  for (long i = 0; i < n; i++) {
    two[i] = 2, big[i] = 1e20F, terms[i] = (int)(20 + (i % 5));
    ends[i] = (float)((i <= n / 2) + (i < n / 2));
  }
  RESULT(RAISED(divide(out, two, two, n)));
  RESULT(RAISED(root(out, two, n)));
  RESULT(RAISED(square(out, big, 1e20F, n)));
  RESULT(RAISED(round_down(ARRAY(int, n), big, 1e20F, n)));
  RESULT(RAISED(product(out, two, two, INFINITY, n)));
  RESULT(RAISED(find(ends, n)));
  RESULT(RAISED(harmonic(out, terms, n)));
}
