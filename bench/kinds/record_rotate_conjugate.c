// Conjugates radio samples, turns them by a fixed phase and removes an offset.
// Shape: interleaved complex floats, combined with loop-invariant complex
// numbers.
#include "case.h"

typedef struct {
  float re, im;
} Complex;

KERNEL void rotate_conjugate(Complex *restrict out, const Complex *in, int n,
                             Complex phase, Complex offset) {
  for (int i = 0; i < n; i++) {
    out[i].re = in[i].re * phase.re + in[i].im * phase.im - offset.re;
    out[i].im = in[i].re * phase.im - in[i].im * phase.re - offset.im;
  }
}

static Complex *out, *in;
static const Complex phase = {0.6f, 0.8f}, offset = {0.01f, -0.02f};
static int n;

DRIVER void setup(void) {
  n = opaque(2051);
  out = buffer(n * sizeof *out);
  in = buffer(n * sizeof *in);
  fill_f32((float *)in, 2 * n, -1, 1);
}
DRIVER void run(void) { rotate_conjugate(out, in, n, phase, offset); }
DRIVER void check(void) {
  result_f32((float *)out, 2 * n);
  in[20] = (Complex){-0.0f, 0.0f};
  for (int k = 0; k < 36; k++) {
    rotate_conjugate(out, in + k, k, phase, offset);
    result_f32((float *)out, 72);
  }
  setup(); // The edge cases changed the inputs.
}
