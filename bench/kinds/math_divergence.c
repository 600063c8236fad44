#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Kullback-Leibler divergence of two distributions; empty bins add nothing.
// flags: -ffast-math
KERNEL double divergence(const double *p, const double *q, size_t bins) {
  double nats = 0.0;
  for (const double *end = p + bins; p != end; ++p, ++q) {
    if (*p <= 0.0)
      continue;
    nats += *p * log(*p / *q);
  }
  return nats;
}

static double *p, *q, total;
static size_t n;
DRIVER void setup(void) {
  n = opaque(16007);
  p = buffer(n * 8), q = buffer(n * 8);
  fill_f64(p, n, -0.15, 1), fill_f64(q, n, 0.001, 1);
  for (size_t i = 0; i < n; i++)
    if (p[i] <= 0)
      p[i] = 0, q[i] *= i & 1;
  p[2] = 1e-200, q[2] = 1, p[3] = 1, q[3] = 1e-200, p[4] = q[4] = 0.5,
  p[5] = q[5] = 0, p[6] = -1;
}
DRIVER void run(void) { total = divergence(p, q, n); }
DRIVER void check(void) {
  result_f64(&total, 1);
  for (int m = 0; m < 140; m += 1 + m / 8)
    result_f64((double[]){divergence(p + 1, q + 1, m),
                          divergence(p + 7 + m, q + 7 + m, m)},
               2);
}
