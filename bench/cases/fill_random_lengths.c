// Fills arrays whose short lengths cannot be predicted, and reads none of them
// back. Here a scalar tail pays for mispredicted branches, and a masked store
// should win.
#include "case.h"

enum { COUNT = 65536, SLOT = 64, SLOTS = 128 };

KERNEL void fill_random_lengths(int16_t *restrict slots, const uint8_t *lengths,
                                long count, int16_t value) {
  for (long r = 0; r < count; r++) {
    int16_t *data = slots + r % SLOTS * SLOT;
    for (int i = 0; i < lengths[r]; i++)
      data[i] = (int16_t)(value + r);
  }
}

static int16_t *slots;
static uint8_t *lengths;

DRIVER void setup(void) {
  slots = buffer(SLOTS * SLOT * sizeof *slots);
  fill_bytes(lengths = buffer(COUNT), COUNT, 1, 32);
}
DRIVER void run(void) {
  fill_random_lengths(slots, lengths, opaque(COUNT), 258);
}
DRIVER void check(void) {
  result_bytes(slots, SLOTS * SLOT * sizeof *slots);
  fill_random_lengths(slots, lengths, 100,
                      9); // Too few rows for any to be overwritten.
  result_bytes(slots, SLOTS * SLOT * sizeof *slots);
}
