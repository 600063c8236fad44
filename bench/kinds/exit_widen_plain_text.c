// Widens UTF-16 text to code points up to a terminator or a surrogate.
// Shape: an unbounded pointer loop with two exits and a widening store.
#include "case.h"

KERNEL const uint16_t *widen_plain(uint32_t *to, const uint16_t *from) {
  while (*from) {
    if (*from >= 0xD800 && *from <= 0xDFFF)
      break;
    *to++ = *from++;
  }
  return from;
}

static uint16_t *text;
static uint32_t *points;
static long n, used;

DRIVER void setup(void) {
  n = opaque(15013);
  text = buffer((n + 1) * sizeof *text);
  points = buffer(n * sizeof *points);
  for (long i = 0; i < n; i++)
    text[i] = i % 7 ? 0x410 + i * 13 % 64 : ' ';
}
DRIVER void run(void) { used = widen_plain(points, text) - text; }
DRIVER void check(void) {
  result_bytes(&used, sizeof used);
  result_bytes(points, n * sizeof *points);
  text[90] = 0xD83D;
  text[40] = 0;
  text[60] = 0xFF21;
  for (int k = 0; k < 92; k++) {
    used = widen_plain(points, text + k) - text;
    result_bytes(&used, sizeof used);
    result_bytes(points, 100 * sizeof *points);
  }
  setup(); // The edge cases changed the inputs.
}
