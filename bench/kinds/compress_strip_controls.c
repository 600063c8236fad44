// Removes control characters from a text in place.
// Shape: an in-place filter of bytes, which keeps most of them.
#include "case.h"

#include <string.h>

KERNEL size_t strip_controls(unsigned char *text, size_t n) {
  unsigned char *to = text;
  for (size_t i = 0; i < n; i++) {
    unsigned char c = text[i];
    if (c >= 32 && c != 127)
      *to++ = c;
  }
  return to - text;
}

static unsigned char *original, *text;
static size_t n, kept;

DRIVER void setup(void) {
  n = opaque(20011);
  original = buffer(n);
  text = buffer(n);
  fill_bytes(original, n, 24, 128);
}
DRIVER void run(void) {
  memcpy(text, original, n);
  kept = strip_controls(text, n);
}
DRIVER void check(void) {
  result_bytes(&kept, sizeof kept);
  result_bytes(text, n);
  memset(original + 200, '\r', 100);
  size_t edges[] = {
      strip_controls(original, 0), strip_controls(original + 1, 67),
      strip_controls(original + 200, 100), strip_controls(text, kept)};
  result_bytes(edges, sizeof edges);
  result_bytes(original, n);
  result_bytes(text, n);
  setup(); // The edge cases changed the inputs.
}
