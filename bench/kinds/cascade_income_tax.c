#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Tax owed under seven progressive brackets.
KERNEL void income_tax(double *owed, const double *income, int people) {
  for (int p = 0; p != people; p++) {
    const double x = income[p];
    double tax;
    if (x > 578125)
      tax = 174238.25 + 0.37 * (x - 578125);
    else if (x > 231250)
      tax = 52832 + 0.35 * (x - 231250);
    else if (x > 182100)
      tax = 37104 + 0.32 * (x - 182100);
    else if (x > 95375)
      tax = 16290 + 0.24 * (x - 95375);
    else if (x > 44725)
      tax = 5147 + 0.22 * (x - 44725);
    else if (x > 11000)
      tax = 1100 + 0.12 * (x - 11000);
    else if (x > 0)
      tax = 0.10 * x;
    else
      tax = 0;
    owed[p] = tax;
  }
}

static double *in, *out;
static int n;
DRIVER void setup(void) {
  n = opaque(24007);
  in = buffer(n * 8), out = buffer(n * 8);
  fill_f64(in, n, 8, 13.5);
  for (int i = 0; i < n; i++)
    in[i] = floor(exp(in[i])) - 4000;
  memcpy(in,
         (double[]){1, 0, -0.0, NAN, INFINITY, -INFINITY, 11000, 44725, 95375,
                    182100, 231250, 578125, 578125.01, 1e-300},
         112);
}
DRIVER void run(void) { income_tax(out, in, n); }
DRIVER void check(void) {
  result_bytes(out, n * 8);
  for (int m = 0; m < 140; m += 1 + m / 8)
    memset(out, 0x55, 1280), income_tax(out, in + 1, m),
        result_bytes(out, 1280);
  income_tax(out + 1, out, 100), result_bytes(out, 1280);
}
