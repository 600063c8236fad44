// Costly work is skipped where no lane needs it, and what is made of the
// skipped work cannot fault.
//
// REQUIRES: avx2
// RUN: %force(v8) -march=x86-64-v3 -fno-math-errno
// RUN: %check
// RUN: %compare -lm
// RUN: %force(v4) -march=x86-64 -fno-math-errno
// RUN: %compare -lm
// RUN: %choose -O3 -march=znver3 -fno-math-errno
// RUN: %compare -lm
#include "trial.h"
#include <math.h>

// CHECK-LABEL: @rare_root(
// CHECK: fcmp ogt <8 x float>
// CHECK: br i1 %{{.*}}label %lw.gated
// CHECK: lw.gated{{.*}}:
// CHECK-NOT: br
// CHECK: @llvm.sqrt.v8f32
KERNEL void rare_root(float *restrict out, const float *x, const float *y,
                      float limit, long n) {
  for (long i = 0; i < n; i++)
    if (x[i] > limit)
      out[i] = sqrtf(fabsf(x[i])) / (fabsf(y[i]) + 1);
}

// CHECK-LABEL: @cheap_side(
// CHECK-NOT: lw.gated
// CHECK: select <8 x i1>
// CHECK-NOT: lw.gated
// CHECK-LABEL: @divide_by_skipped(
KERNEL void cheap_side(int *restrict out, const int *x, long n) {
  for (long i = 0; i < n; i++)
    out[i] = x[i] > 100 ? x[i] >> 3 : x[i] ^ 5;
}

KERNEL void divide_by_skipped(float *restrict out, const float *x,
                              const int *outer, const int *inner, long n) {
  for (long i = 0; i < n; i++) {
    float size = (sqrtf((sqrtf(x[i]) / x[i]) + 1) / x[i]) + sqrtf(x[i]);
    int share = 1000 / (int)size, first = outer[i], second = inner[i];
    float sum = (float)(second > 0 ? share : 1) + size;
    out[i] = first > 0 ? sum : (float)first;
  }
}

KERNEL void load_through_skipped(float *restrict out, float **rows,
                                 const int *which, const int *outer,
                                 const int *inner, long n) {
  for (long i = 0; i < n; i++) {
    const float *row = rows[which[i]];
    float left = row[0], right = row[1];
    float chosen = inner[i] > 0 ? left : right;
    out[i] = outer[i] > 0 ? chosen : 0;
  }
}

__attribute__((optnone)) void trial(long n) {
  float *ones = ARRAY(float, n + 2), *rows[] = {ones};
  int *zeros = ARRAY(int, n), *seldom = ARRAY(int, n);
  for (long i = 0; i < n; i++)
    ones[i] = 1, zeros[i] = 0, seldom[i] = i % 37 == 36;
  rare_root(ARRAY(float, n), ARRAY(float, n), ARRAY(float, n), n % 2 ? 1e9F : 0,
            n);
  cheap_side(ARRAY(int, n), ARRAY(int, n), n);
  divide_by_skipped(ARRAY(float, n), ones, seldom, ARRAY(int, n), n);
  load_through_skipped(ARRAY(float, n), rows, zeros, seldom, ARRAY(int, n), n);
}
