// Two lifting steps along the rows of a 4x4 tile of residuals, then down its
// columns. Shape: a helper for one line, called at two strides, in place.
#include "case.h"

static inline void lift_line(int *v, int step) {
  int a = v[0] + v[3 * step], b = v[step] + v[2 * step];
  int c = v[step] - v[2 * step], d = v[0] - v[3 * step];
  v[0] = (a + b + 1) >> 1;
  v[step] = d + ((c * 3 + 4) >> 3);
  v[2 * step] = (a - b) >> 1;
  v[3 * step] = ((d * 3 + 4) >> 3) - c;
}

KERNEL void lift_tile(int16_t *out, const int16_t *in, long pitch) {
  int tile[16];
  for (int n = 0; n < 16; n++)
    tile[n] = in[n / 4 * pitch + n % 4];
  for (int y = 0; y < 4; y++)
    lift_line(tile + 4 * y, 1);
  for (int x = 0; x < 4; x++)
    lift_line(tile + x, 4);
  for (int n = 0; n < 16; n++)
    out[n] = tile[n];
}

enum { SIDE = 96 };
static int16_t *out, *in;

DRIVER void setup(void) {
  out = buffer(SIDE * SIDE * sizeof *out);
  in = buffer(SIDE * SIDE * sizeof *in);
  fill_bytes(in, SIDE * SIDE * sizeof *in, 0, 256);
}
DRIVER void run(void) {
  long pitch = opaque(SIDE);
  for (int y = 0; y < SIDE; y += 4)
    for (int x = 0; x < SIDE; x += 4)
      lift_tile(out + y * SIDE + 4 * x, in + y * SIDE + x, pitch);
}
DRIVER void check(void) { result_bytes(out, SIDE * SIDE * sizeof *out); }
