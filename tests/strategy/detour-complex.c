// A complex product whose halves are both NaN is repaired by a library call.
// Scalar code makes it, and so an infinite factor gives an infinite product.
//
// REQUIRES: avx2
// RUN: %force(detour.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}detour.
// CHECK-LABEL: @multiply(
// CHECK-DAG: fmul <8 x float>
// CHECK-DAG: fcmp {{uno|ord}} <8 x float>
// CHECK-DAG: @__mulsc3(
// CHECK-LABEL: @trial(
KERNEL void multiply(_Complex float *restrict out, const _Complex float *a,
                     const _Complex float *b, long n) {
  for (long i = 0; i < n; i++)
    out[i] = a[i] * b[i];
}

static _Complex float *numbers(long n) {
  return (_Complex float *)ARRAY(float, 2 * n);
}

void trial(long n) {
  _Complex float *a = numbers(n), *b = numbers(n);
  multiply(numbers(n), a, b, n);
  for (long i = n / 3; i < n; i += 37) {
    a[i] = __builtin_complex(__builtin_inff(), __builtin_nanf(""));
    b[i] = __builtin_complex(2.0f, 3.0f);
  }
  multiply(numbers(n), a, b, n);
}
