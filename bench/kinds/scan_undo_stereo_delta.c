// Decodes delta-coded stereo audio.
// Shape: a wrapping 16-bit recurrence through memory, at distance two.
#include "case.h"

KERNEL void undo_stereo_delta(uint16_t *out, const uint16_t *deltas, size_t n) {
  if (n < 2)
    return;
  out[0] = deltas[0];
  out[1] = deltas[1];
  for (size_t i = 2; i < n; i++)
    out[i] = out[i - 2] + deltas[i];
}

static uint16_t *out, *deltas;
static size_t n;

DRIVER void setup(void) {
  n = opaque(9602);
  out = buffer(n * sizeof *out);
  deltas = buffer(n * sizeof *deltas);
  fill_bytes(deltas, n * sizeof *deltas, 0, 256);
}
DRIVER void run(void) { undo_stereo_delta(out, deltas, n); }
DRIVER void check(void) {
  result_bytes(out, n * sizeof *out);
  for (size_t k = 0; k < 80; k++) {
    undo_stereo_delta(out, deltas + k, k);
    result_bytes(out, 80 * sizeof *out);
  }
  undo_stereo_delta(deltas, deltas, n);
  result_bytes(deltas, n * sizeof *deltas);
  setup(); // The edge cases changed the inputs.
}
