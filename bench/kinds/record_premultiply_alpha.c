// Multiplies each pixel's colour by its alpha.
// Shape: records of four bytes, where one field scales the other three.
#include "case.h"

typedef struct {
  uint8_t red, green, blue, alpha;
} Pixel;

KERNEL void premultiply(Pixel *out, const Pixel *in, size_t n) {
  for (size_t i = 0; i < n; i++) {
    Pixel p = in[i];
    out[i].red = (p.red * p.alpha + 127) / 255;
    out[i].green = (p.green * p.alpha + 127) / 255;
    out[i].blue = (p.blue * p.alpha + 127) / 255;
    out[i].alpha = p.alpha;
  }
}

static Pixel *out, *in;
static size_t n;

DRIVER void setup(void) {
  n = opaque(4099);
  out = buffer(n * sizeof *out);
  in = buffer(n * sizeof *in);
  fill_bytes(in, n * sizeof *in, 0, 256);
}
DRIVER void run(void) { premultiply(out, in, n); }
DRIVER void check(void) {
  result_bytes(out, n * sizeof *out);
  in[1] = (Pixel){255, 255, 255, 255};
  in[2] = (Pixel){255, 1, 128, 0};
  premultiply(out, in, 0);
  premultiply(out, in + 1, 3);
  premultiply(in, in, 131);
  result_bytes(out, n * sizeof *out);
  result_bytes(in, n * sizeof *in);
  setup(); // The edge cases changed the inputs.
}
