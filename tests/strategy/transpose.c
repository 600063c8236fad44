// An inner loop that walks along each lane's row moves four elements of each at
// a time, and transposes them. Strict sums keep their order.
//
// REQUIRES: avx2
// RUN: %force(transpose.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-3: with plan {{.*}}outer.transpose.v8.x1.
// CHECK-LABEL: @multiply(
// CHECK: lw.batch{{[0-9]*}}:
// CHECK-COUNT-8: load <4 x float>
// CHECK-COUNT-4: fadd <8 x float>
KERNEL void multiply(float *out, const float *a, const float *x, long rows,
                     long n) {
  for (long r = 0; r < rows; r++) {
    float sum = 0.1f;
    for (long k = 0; k < n; k++)
      sum += a[r * n + k] * x[k];
    out[r] = sum;
  }
}

KERNEL void smooth_in_place(double *a, long rows, long n) {
  for (long r = 0; r < rows; r++) {
    double level = 0;
    for (long k = 0; k < n; k++)
      a[r * n + k] = level = level * 0.9 + a[r * n + k];
  }
}

KERNEL void turn(int16_t *out, const int16_t *in, int rows, int n) {
  for (int r = 0; r < rows; r++)
    for (int k = 0; k < n; k++)
      out[k * rows + r] = in[r * n + k];
}

void trial(long n) {
  long rows = n % 19;
  multiply(ARRAY(float, rows), ARRAY(float, rows *n), ARRAY(float, n), rows, n);
  smooth_in_place(ARRAY(double, rows *n), rows, n);
  turn(ARRAY(int16_t, rows *n), ARRAY(int16_t, rows *n), rows, n);
}
