#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Splits samples into a coarse level and what is left over, for a layered
// codec.
KERNEL void split_levels(short *level, short *rest, const short *sample,
                         short step, unsigned count) {
  for (unsigned i = count; i > 0; i--) {
    short s = sample[i - 1];
    level[i - 1] = s / step;
    rest[i - 1] = s % step;
  }
}

static short *level, *rest, *in;
static unsigned n;
DRIVER void setup(void) {
  n = opaque(30011);
  in = buffer(n * 2), level = buffer(n * 2), rest = buffer(n * 2);
  fill_bytes(in, n * 2, 0, 256);
  memcpy(in, (short[]){0, -32768, 32767, -1, 1, 37, -37, 36, -32767}, 18);
}
DRIVER void run(void) { split_levels(level, rest, in, opaque(37), n); }
static void report(int m) {
  result_bytes(level, m * 2), result_bytes(rest, m * 2);
}
DRIVER void check(void) {
  report(n);
  static const short steps[] = {1,   -1,  2,     -2,    3,      7,     -7,
                                256, 255, 16385, 32767, -32767, -32768};
  for (int d = 0; d < 13; d++)
    split_levels(level, rest, in, steps[d], 4000), report(4016);
  for (int m = 0; m < 140; m += 1 + m / 8)
    split_levels(level, rest, in + 1, m, m), report(160);
  split_levels(level, rest, level + 1, 3, 100), report(160);
}
