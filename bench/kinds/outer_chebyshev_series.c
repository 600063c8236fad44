// Evaluates a Chebyshev series at many points by Clenshaw's rule.
// Shape: a parallel outer loop around a backward second-order recurrence of
// doubles.
#include "case.h"

KERNEL void chebyshev(double *y, const double *x, int n, const double *c,
                      int degree) {
  for (int i = 0; i < n; i++) {
    double b1 = 0, b2 = 0;
    for (int k = degree; k > 0; k--) {
      double b = 2 * x[i] * b1 - b2 + c[k];
      b2 = b1;
      b1 = b;
    }
    y[i] = x[i] * b1 - b2 + c[0];
  }
}

static double *y, *x, *c;
static int n, degree;

DRIVER void setup(void) {
  n = opaque(1501);
  degree = opaque(21);
  y = buffer(n * sizeof *y);
  x = buffer(n * sizeof *x);
  c = buffer((degree + 1) * sizeof *c);
  fill_f64(x, n, -1, 1);
  fill_f64(c, degree + 1, -1, 1);
}
DRIVER void run(void) { chebyshev(y, x, n, c, degree); }
DRIVER void check(void) {
  result_f64(y, n);
  for (int k = 0; k < 40; k++) {
    chebyshev(y, x + k, k, c, k % 7);
    result_f64(y, 44);
  }
}
