// The inverse-square field strength that a set of charges causes at each probe.
// Shape: a parallel outer loop around a strict-float sum over records, with a
// division.
#include "case.h"

typedef struct {
  float x, y, charge;
} Source;

KERNEL void potentials(float *restrict out, const float *x, const float *y,
                       size_t n, const Source *sources, size_t count) {
  for (size_t i = 0; i < n; i++) {
    float sum = 0;
    for (size_t j = 0; j < count; j++) {
      float dx = x[i] - sources[j].x, dy = y[i] - sources[j].y;
      sum += sources[j].charge / (dx * dx + dy * dy + 0.01f);
    }
    out[i] = sum;
  }
}

static float *out, *x, *y;
static Source *sources;
static size_t n, count;

DRIVER void setup(void) {
  n = opaque(613);
  count = opaque(91);
  out = buffer(n * sizeof *out);
  x = buffer(n * sizeof *x);
  y = buffer(n * sizeof *y);
  sources = buffer(count * sizeof *sources);
  fill_f32(x, n, -5, 5);
  fill_f32(y, n, -5, 5);
  fill_f32((float *)sources, 3 * count, -5, 5);
}
DRIVER void run(void) { potentials(out, x, y, n, sources, count); }
DRIVER void check(void) {
  result_f32(out, n);
  for (size_t k = 0; k < 40; k++) {
    potentials(out, x + k, y, k, sources, k % 6);
    result_f32(out, 44);
  }
}
