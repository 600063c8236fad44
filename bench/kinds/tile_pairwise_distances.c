// Squared distances between every sample and every cluster centre.
// Shape: a product-like nest of doubles whose operands both run along the inner
// loop, without restrict.
// flags: -ffast-math
#include "case.h"

KERNEL void distances(double *out, const double *samples, const double *centres,
                      size_t n, size_t m, size_t dims) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++) {
      double sum = 0;
      for (size_t k = 0; k < dims; k++) {
        double d = samples[i * dims + k] - centres[j * dims + k];
        sum += d * d;
      }
      out[i * m + j] = sum;
    }
}

static double *out, *samples, *centres;
static size_t n, m, dims;

DRIVER void setup(void) {
  n = opaque(149);
  m = opaque(43);
  dims = opaque(54);
  out = buffer(n * m * sizeof *out);
  samples = buffer(n * dims * sizeof *samples);
  centres = buffer(m * dims * sizeof *centres);
  fill_f64(samples, n * dims, -1, 1);
  fill_f64(centres, m * dims, -1, 1);
}
DRIVER void run(void) { distances(out, samples, centres, n, m, dims); }
DRIVER void check(void) {
  result_f64(out, n * m);
  for (size_t k = 0; k < 36; k++) {
    distances(out, samples, centres, k % 7, k % 11, k);
    result_f64(out, 80);
  }
}
