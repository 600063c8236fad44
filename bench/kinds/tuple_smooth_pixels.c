// Blurs an RGBA row from right to left with a fixed-point exponential filter.
// Shape: four named integer channels, each with a serial recurrence.
#include "case.h"

typedef struct {
  uint8_t r, g, b, a;
} Pixel;

KERNEL void smooth_leftwards(Pixel *out, const Pixel *in, int n, int strength) {
  int r = 0, g = 0, b = 0, a = 0;
  for (int i = n - 1; i >= 0; i--) {
    Pixel p = in[i];
    r += ((p.r << 7) - r) >> strength;
    g += ((p.g << 7) - g) >> strength;
    b += ((p.b << 7) - b) >> strength;
    a += ((p.a << 7) - a) >> strength;
    out[i] = (Pixel){r >> 7, g >> 7, b >> 7, a >> 7};
  }
}

static Pixel *out, *in;
static int n;

DRIVER void setup(void) {
  n = opaque(7681);
  out = buffer(n * sizeof *out);
  in = buffer(n * sizeof *in);
  fill_bytes(in, 4 * n, 0, 256);
}
DRIVER void run(void) { smooth_leftwards(out, in, n, 3); }
DRIVER void check(void) {
  result_bytes(out, n * sizeof *out);
  for (int k = 0; k < 20; k++) {
    smooth_leftwards(out, in + k, k, k % 5);
    result_bytes(out, 24 * sizeof *out);
  }
}
