// Turns rows of RGB or RGBA into gray.
// Shape: records whose size is a parameter.
#include "case.h"

enum { WIDTH = 1000, ROWS = 6 };

KERNEL void to_gray(uint8_t *out, const uint8_t *p, int width, int depth) {
  for (int x = 0; x < width; x++, p += depth)
    out[x] = (77 * p[0] + 150 * p[1] + 29 * p[2]) >> 8;
}

static uint8_t *out, *in;

DRIVER void setup(void) {
  out = buffer(WIDTH * ROWS);
  in = buffer(8 * WIDTH);
  fill_bytes(in, 8 * WIDTH, 0, 256);
}
DRIVER void run(void) {
  for (int row = 0; row < ROWS; row++)
    to_gray(out + WIDTH * row, in + row, opaque(WIDTH), opaque(3 + row % 2));
}
DRIVER void check(void) {
  result_bytes(out, WIDTH * ROWS);
  for (int depth = 0; depth < 8; depth++) {
    to_gray(out, in, WIDTH - depth, depth);
    result_bytes(out, WIDTH);
  }
}
