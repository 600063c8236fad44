// long double, _Float16 and __float128 are left to LLVM, also when they are only
// a step between two floats. An invariant of such a type is no obstacle.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3 && %compare
// RUN: %force(random:1) -march=x86-64-v3 && %check && %compare
// RUN: %force(random:2) -march=x86-64-v2 && %compare
#include "trial.h"

#ifdef __x86_64__
typedef __float128 quad;
#else
typedef long double quad;
#endif

// CHECK-COUNT-3: with plan
#define LOOPS(name, T)                                                         \
  KERNEL float name(float *restrict out, const float *in, T by, long n) {      \
    static T stored[5000];                                                     \
    T sum = 0;                                                                 \
    for (long i = 0; i < n; i++)                                               \
      out[i] = (T)in[i] / by;                                                  \
    for (long i = 0; i < n; i++)                                               \
      stored[i] = out[i];                                                      \
    for (long i = 0; i < n && stored[i] != 5; i++)                             \
      sum += stored[i];                                                        \
    for (long i = 0; i < n; i++)                                               \
      out[i] += (float)sum;                                                    \
    return sum;                                                                \
  }

LOOPS(half, _Float16)
LOOPS(extended, long double)
LOOPS(quadruple, quad)

void trial(long n) {
  RESULT(half(ARRAY(float, n), ARRAY(float, n), 3, n));
  RESULT(extended(ARRAY(float, n), ARRAY(float, n), 3, n));
  RESULT(quadruple(ARRAY(float, n), ARRAY(float, n), 3, n));
}
