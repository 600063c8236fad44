// The largest coefficient of an 8x8 Walsh transform of pixels.
// Shape: the rounds of a fast transform as loops over a local array.
#include "case.h"
#include <stdlib.h>

KERNEL int strongest_detail(const uint8_t *pixels, long pitch) {
  int16_t t[8][8];
  for (int y = 0; y < 8; y++) {
    int v[8];
    for (int x = 0; x < 8; x++)
      v[x] = pixels[y * pitch + x] - 128;
    for (int half = 1; half < 8; half *= 2)
      for (int x = 0; x < 8; x++)
        if (!(x & half)) {
          int low = v[x], high = v[x + half];
          v[x] = low + high, v[x + half] = low - high;
        }
    for (int x = 0; x < 8; x++)
      t[y][x] = v[x];
  }
  int strongest = 0;
  for (int x = 0; x < 8; x++) {
    int v[8];
    for (int y = 0; y < 8; y++)
      v[y] = t[y][x];
    for (int half = 1; half < 8; half *= 2)
      for (int y = 0; y < 8; y++)
        if (!(y & half)) {
          int low = v[y], high = v[y + half];
          v[y] = low + high, v[y + half] = low - high;
        }
    for (int y = 0; y < 8; y++)
      strongest = abs(v[y]) > strongest ? abs(v[y]) : strongest;
  }
  return strongest;
}

enum { SIDE = 128 };
static uint8_t *image;
static int *found;

DRIVER void setup(void) {
  image = buffer(SIDE * SIDE);
  found = buffer(SIDE * SIDE / 64 * sizeof *found);
  fill_bytes(image, SIDE * SIDE, 0, 256);
}
DRIVER void run(void) {
  long pitch = opaque(SIDE);
  for (int n = 0; n < SIDE * SIDE / 64; n++)
    found[n] = strongest_detail(image + n / 16 * 8 * SIDE + n % 16 * 8, pitch);
}
DRIVER void check(void) {
  result_bytes(found, SIDE * SIDE / 64 * sizeof *found);
}
