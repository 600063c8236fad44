// Counts the pixels that differ by more than a threshold between two frames.
// Shape: a 64-bit count of a predicate on two unsigned byte streams.
#include "case.h"

KERNEL size_t changed_pixels(const uint8_t *before, const uint8_t *after,
                             size_t n, uint8_t threshold) {
  size_t changed = 0;
  for (size_t i = 0; i < n; i++) {
    int difference =
        before[i] > after[i] ? before[i] - after[i] : after[i] - before[i];
    if (difference > threshold)
      changed++;
  }
  return changed;
}

static uint8_t *before, *after;
static size_t n, answer;

DRIVER void setup(void) {
  n = opaque(160 * 120);
  before = buffer(n);
  after = buffer(n);
  fill_bytes(before, n, 100, 150);
  fill_bytes(after, n, 100, 150);
}
DRIVER void run(void) { answer = changed_pixels(before, after, n, 24); }
DRIVER void check(void) {
  result_bytes(&answer, sizeof answer);
  size_t edges[] = {changed_pixels(before, after, 0, 0),
                    changed_pixels(before + 1, after, 77, 0),
                    changed_pixels(before, after, n, 255),
                    changed_pixels(before, buffer(n), n, 0)};
  result_bytes(edges, sizeof edges);
}
