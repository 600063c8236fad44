// One radix-2 pass of a Fourier transform, out of place.
// Shape: complex doubles with a twiddle product, a sum and a difference.
#include "case.h"

typedef struct {
  double re, im;
} Complex;

KERNEL void butterflies(Complex *restrict out, const Complex *in,
                        const Complex *twiddle, size_t half) {
  for (size_t k = 0; k < half; k++) {
    Complex even = in[k], odd = in[k + half], w = twiddle[k];
    double re = odd.re * w.re - odd.im * w.im;
    double im = odd.re * w.im + odd.im * w.re;
    out[k] = (Complex){even.re + re, even.im + im};
    out[k + half] = (Complex){even.re - re, even.im - im};
  }
}

static Complex *out, *in, *twiddle;
static size_t half;

DRIVER void setup(void) {
  half = opaque(250);
  out = buffer(2 * half * sizeof *out);
  in = buffer(2 * half * sizeof *in);
  twiddle = buffer(half * sizeof *twiddle);
  fill_f64((double *)in, 4 * half, -1, 1);
  fill_f64((double *)twiddle, 2 * half, -1, 1);
}
DRIVER void run(void) {
  for (int frame = 0; frame < 32; frame++)
    butterflies(out, in, twiddle, half);
}
DRIVER void check(void) {
  result_f64((double *)out, 4 * half);
  for (size_t k = 0; k < 20; k++) {
    butterflies(out, in, twiddle, k);
    result_f64((double *)out, 80);
  }
}
