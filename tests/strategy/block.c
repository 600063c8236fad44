// Straight-line code whose rows do not fill a vector. Nothing past a row is
// read or written, and arrays that may overlap get a guard.
//
// REQUIRES: avx2
// RUN: %force(block) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan block.rows.
// CHECK-COUNT-9: fmul <3 x double>
KERNEL void product(double *out, const double *a, const double *b) {
  double left[9], right[9];
  for (int i = 0; i < 9; i++)
    left[i] = a[i] + 1, right[i] = b[i] + 1;
  for (int r = 0; r < 3; r++)
    for (int c = 0; c < 3; c++)
      out[3 * r + c] = left[3 * r] * right[c] + left[3 * r + 1] * right[3 + c] +
                       left[3 * r + 2] * right[6 + c];
}

// CHECK-LABEL: @scale(
// CHECK: icmp ult i64
// CHECK: store <4 x float>
KERNEL void scale(float *out, const float *in, float by) {
  for (int i = 0; i < 4; i++)
    out[i] = in[i] * by;
}

void trial(long n) {
  product(ARRAY(double, 9), ARRAY(double, 9), ARRAY(double, 9));
  double *both = ARRAY(double, 9 + n % 10);
  product(both, both + n % 10, both);
  float *line = ARRAY(float, 12);
  scale(line + n % 9, line + 4, 0.3f);
}
