// Blends three samples on each side of the seam between two tiles of a height
// map. Shape: a few neighbours in each of many rows, at a run-time stride.
#include "case.h"

KERNEL void hide_seam(uint16_t *out, const uint16_t *in, long pitch, int rows) {
  for (int y = 0; y < rows; y++, out += pitch, in += pitch) {
    int l3 = in[-4], l2 = in[-3], l1 = in[-2], l0 = in[-1];
    int r0 = in[0], r1 = in[1], r2 = in[2], r3 = in[3];
    int jump = (9 * (r0 - l0) - 3 * (r1 - l1) + (r3 - r2) + (l2 - l3)) >> 4;
    jump = jump > 40 ? 40 : jump < -40 ? -40 : jump;
    out[-3] = l2 + (jump >> 2), out[-2] = l1 + (jump >> 1), out[-1] = l0 + jump;
    out[0] = r0 - jump, out[1] = r1 - (jump >> 1), out[2] = r2 - (jump >> 2);
  }
}

enum { WIDTH = 136, HEIGHT = 32 };
static uint16_t *out, *in;

DRIVER void setup(void) {
  out = buffer(WIDTH * HEIGHT * sizeof *out);
  in = buffer(WIDTH * HEIGHT * sizeof *in);
  fill_bytes(in, WIDTH * HEIGHT * sizeof *in, 0, 4);
}
DRIVER void run(void) {
  for (int x = 8; x < WIDTH; x += 8)
    hide_seam(out + x, in + x, opaque(WIDTH), opaque(HEIGHT));
}
DRIVER void check(void) { result_bytes(out, WIDTH * HEIGHT * sizeof *out); }
