// Measures the activity of 8x8 blocks.
// Shape: two sums of 64 terms, which the compiler unrolls completely.
#include "case.h"

enum { BLOCKS = 128, PITCH = 8 * BLOCKS };

KERNEL unsigned variance(const uint8_t *p, long pitch) {
  unsigned sum = 0, squares = 0;
  for (int y = 0; y < 8; y++, p += pitch)
    for (int x = 0; x < 8; x++) {
      sum += p[x];
      squares += p[x] * p[x];
    }
  return squares - (sum * sum >> 6);
}

static uint8_t *in;
static unsigned out[BLOCKS];

DRIVER void setup(void) {
  in = buffer(8 * PITCH);
  fill_bytes(in, 8 * PITCH, 0, 256);
}
DRIVER void run(void) {
  for (int block = 0; block < BLOCKS; block++)
    out[block] = variance(in + 8 * block, opaque(PITCH));
}
DRIVER void check(void) { result_bytes(out, sizeof out); }
