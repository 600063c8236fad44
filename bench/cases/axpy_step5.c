// y += scale * x, unrolled five times by hand: 10 loads and 5 stores an
// iteration. Taken as interleave groups of 5 it is all shuffles; it is really
// one contiguous loop.
#include "case.h"

KERNEL void axpy_step5(float *y, const float *x, float scale, long n) {
  for (long at = 0; at < n; at += 5) {
    y[at + 0] += scale * x[at + 0];
    y[at + 1] += scale * x[at + 1];
    y[at + 2] += scale * x[at + 2];
    y[at + 3] += scale * x[at + 3];
    y[at + 4] += scale * x[at + 4];
  }
}

enum { N = 3005 };
static float *y, *x;

DRIVER void setup(void) {
  fill_f32(y = buffer(N * sizeof *y), N, 1, 2);
  fill_f32(x = buffer(N * sizeof *x), N, -1, 1);
}
DRIVER void run(void) { axpy_step5(y, x, 0.001f, opaque(N)); }
DRIVER void check(void) { result_f32(y, N); }
