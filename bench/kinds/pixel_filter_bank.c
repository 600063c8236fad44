// Scales rows of pixels, with a filter for each sixteenth of a pixel.
// Shape: a dot product of two rows that each iteration picks.
#include "case.h"

enum { WIDTH = 640, ROWS = 8, PITCH = 1024 };

KERNEL void scale(uint8_t *out, const uint8_t *in, const int16_t (*bank)[8],
                  int position, int step, int width) {
  for (int x = 0; x < width; x++, position += step) {
    const uint8_t *window = in + (position >> 4);
    int sum = 64;
    for (int k = 0; k < 8; k++)
      sum += window[k] * bank[position & 15][k];
    sum >>= 7;
    out[x] = sum < 0 ? 0 : sum > 255 ? 255 : sum;
  }
}

static uint8_t *out, *in;
static int16_t bank[16][8];

DRIVER void setup(void) {
  out = buffer(PITCH * ROWS);
  in = buffer(PITCH * ROWS);
  fill_bytes(in, PITCH * ROWS, 0, 256);
  for (int phase = 0; phase < 16; phase++)
    for (int k = 0; k < 8; k++)
      bank[phase][k] = (7 * phase + 13 * k) % 41 - 4;
}
DRIVER void run(void) {
  for (int row = 0; row < ROWS; row++)
    scale(out + PITCH * row, in + PITCH * row, bank, row, opaque(23),
          opaque(WIDTH));
}
DRIVER void check(void) { result_bytes(out, PITCH * ROWS); }
