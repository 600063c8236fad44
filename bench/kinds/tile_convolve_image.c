// Filters a float image with a square kernel of run-time size.
// Shape: a two-dimensional filter with a strict-float sum over two inner loops.
#include "case.h"

KERNEL void convolve(float *restrict out, const float *restrict in,
                     const float *restrict taps, int width, int height,
                     int size) {
  int stride = width + size - 1;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      float sum = 0;
      for (int v = 0; v < size; v++)
        for (int u = 0; u < size; u++)
          sum += in[(y + v) * stride + x + u] * taps[v * size + u];
      out[y * width + x] = sum;
    }
}

static float *out, *in, *taps;
static int width, height, size;

DRIVER void setup(void) {
  width = opaque(157);
  height = opaque(75);
  size = opaque(5);
  int pixels = (width + size - 1) * (height + size - 1);
  out = buffer(width * height * sizeof *out);
  in = buffer(pixels * sizeof *in);
  taps = buffer(size * size * sizeof *taps);
  fill_f32(in, pixels, 0, 1);
  fill_f32(taps, size * size, -0.2f, 0.3f);
}
DRIVER void run(void) { convolve(out, in, taps, width, height, size); }
DRIVER void check(void) {
  result_f32(out, width * height);
  for (int k = 0; k < 36; k++) {
    convolve(out, in, taps, k, k % 7, k % 5 + 1);
    result_f32(out, 256);
  }
}
