// Maps samples through a tone curve, interpolating between its points.
// Shape: two adjacent gathers from a computed index, with a little arithmetic.
#include "case.h"

KERNEL void tone_curve(float *restrict out, const float *in, int n,
                       const float *curve, int steps) {
  for (int i = 0; i < n; i++) {
    float x = in[i] * steps;
    int k = (int)x;
    out[i] = curve[k] + (x - k) * (curve[k + 1] - curve[k]);
  }
}

static float *out, *in, *curve;
static int n, steps;

DRIVER void setup(void) {
  n = opaque(9007);
  steps = opaque(1023);
  out = buffer(n * sizeof *out);
  in = buffer(n * sizeof *in);
  curve = buffer((steps + 2) * sizeof *curve);
  fill_f32(in, n, 0, 1);
  for (int i = 0; i < steps + 2; i++)
    curve[i] = i / (i + 300.0f);
}
DRIVER void run(void) { tone_curve(out, in, n, curve, steps); }
DRIVER void check(void) {
  result_f32(out, n);
  for (int k = 0; k < 40; k++) {
    tone_curve(out, in + k, k, curve, steps);
    result_f32(out, 48);
  }
}
