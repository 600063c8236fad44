// The weighted sum of squares of doubles, with four partial sums written out.
// Shape: explicit strict accumulators and a scalar tail.
#include "case.h"

KERNEL double weighted_squares(const double *x, const double *w, size_t n) {
  double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  size_t i = 0;
  for (; i + 4 <= n; i += 4) {
    s0 += w[i] * x[i] * x[i];
    s1 += w[i + 1] * x[i + 1] * x[i + 1];
    s2 += w[i + 2] * x[i + 2] * x[i + 2];
    s3 += w[i + 3] * x[i + 3] * x[i + 3];
  }
  for (; i < n; i++)
    s0 += w[i] * x[i] * x[i];
  return (s0 + s1) + (s2 + s3);
}

static double *x, *w, sums[40];
static size_t n;

DRIVER void setup(void) {
  n = opaque(503);
  x = buffer(40 * n * sizeof *x);
  w = buffer(n * sizeof *w);
  fill_f64(x, 40 * n, -3, 3);
  fill_f64(w, n, 0, 1);
}
DRIVER void run(void) {
  for (int r = 0; r < 40; r++)
    sums[r] = weighted_squares(x + r * n, w, n);
}
DRIVER void check(void) {
  result_f64(sums, 40);
  for (size_t k = 0; k < 40; k++)
    sums[k] = weighted_squares(x, w, k);
  result_f64(sums, 40);
}
