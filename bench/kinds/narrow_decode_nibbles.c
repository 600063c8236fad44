// Decodes 4-bit companded codes and mixes them into a track, with clipping.
// Shape: a lookup in a 16-entry table, then a saturating 16-bit add.
#include "case.h"

static const int16_t levels[16] = {0,    60,   180,   420,   900,   1860,
                                   3780, 7620, -7620, -3780, -1860, -900,
                                   -420, -180, -60,   0};

KERNEL void mix_codes(int16_t *out, const int16_t *track, const uint8_t *codes,
                      int n) {
  for (int i = 0; i < n; i++) {
    int sum = track[i] + levels[codes[i] & 15];
    out[i] = sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum;
  }
}

static int16_t *out, *track;
static uint8_t *codes;
static int n;

DRIVER void setup(void) {
  n = opaque(8003);
  out = buffer(n * sizeof *out);
  track = buffer(n * sizeof *track);
  codes = buffer(n);
  fill_bytes(track, n * sizeof *track, 0, 256);
  fill_bytes(codes, n, 0, 256);
}
DRIVER void run(void) { mix_codes(out, track, codes, n); }
DRIVER void check(void) {
  result_bytes(out, n * sizeof *out);
  track[0] = INT16_MAX;
  track[1] = INT16_MIN;
  for (int k = 0; k < 70; k++)
    mix_codes(track, track, codes + k, k);
  result_bytes(track, n * sizeof *track);
  setup(); // The edge cases changed the inputs.
}
