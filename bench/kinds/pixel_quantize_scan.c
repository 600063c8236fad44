// Quantizes blocks of 16 coefficients, and writes them in the order of a scan.
// Shape: a constant table that permutes a row, and a sign that is set aside.
#include "case.h"

enum { BLOCKS = 256 };

static const uint8_t scan[16] = {0, 4, 1, 2,  5,  8,  12, 9,
                                 6, 3, 7, 10, 13, 14, 11, 15};

KERNEL int quantize(int16_t *levels, const int16_t *block, const uint16_t *bias,
                    const uint16_t *scale) {
  int any = 0;
  for (int n = 0; n < 16; n++) {
    int at = scan[n], c = block[at];
    if (c > 0)
      levels[n] = (unsigned)(bias[at] + c) * scale[at] >> 16;
    else
      levels[n] = -((unsigned)(bias[at] - c) * scale[at] >> 16);
    any |= levels[n];
  }
  return any != 0;
}

static int16_t *levels, *blocks;
static uint16_t bias[16], scale[16];
static int coded;

DRIVER void setup(void) {
  levels = buffer(32 * BLOCKS);
  blocks = buffer(32 * BLOCKS);
  fill_bytes(blocks, 32 * BLOCKS, 0, 256);
  for (int k = 0; k < 16; k++) {
    bias[k] = 40 + k;
    scale[k] = 900 - 31 * k;
  }
}
DRIVER void run(void) {
  coded = 0;
  for (int block = 0; block < BLOCKS; block++)
    coded += quantize(levels + 16 * block, blocks + 16 * block, bias, scale);
}
DRIVER void check(void) {
  result_bytes(levels, 32 * BLOCKS);
  result_bytes(&coded, sizeof coded);
}
