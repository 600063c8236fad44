// Converts rows of 4:2:2 video to RGBA.
// Shape: two planes that are read at half the loop's speed.
#include "case.h"

enum { WIDTH = 854, ROWS = 8 };

static inline uint8_t saturate(int v) { return v & ~255 ? ~v >> 31 : v; }

KERNEL void to_rgba(uint8_t *out, const uint8_t *y, const uint8_t *u,
                    const uint8_t *v, int width) {
  for (int x = 0; x < width; x++) {
    int luma = 74 * (y[x] - 16) + 32, cb = u[x / 2] - 128, cr = v[x / 2] - 128;
    out[4 * x] = saturate((luma + 102 * cr) >> 6);
    out[4 * x + 1] = saturate((luma - 25 * cb - 52 * cr) >> 6);
    out[4 * x + 2] = saturate((luma + 129 * cb) >> 6);
    out[4 * x + 3] = 255;
  }
}

static uint8_t *out, *in;

DRIVER void setup(void) {
  out = buffer(4 * WIDTH * ROWS);
  in = buffer(2 * WIDTH * ROWS);
  fill_bytes(in, 2 * WIDTH * ROWS, 0, 256);
}
DRIVER void run(void) {
  for (int row = 0; row < ROWS; row++) {
    const uint8_t *y = in + 2 * WIDTH * row;
    to_rgba(out + 4 * WIDTH * row, y, y + WIDTH, y + WIDTH + WIDTH / 2,
            opaque(WIDTH));
  }
}
DRIVER void check(void) { result_bytes(out, 4 * WIDTH * ROWS); }
