// Finds the length of a padded text field without its trailing blanks.
// Shape: a backward search over bytes, with a two-way predicate.
#include "case.h"

KERNEL size_t trimmed_length(const char *text, size_t length) {
  while (length > 0 && (text[length - 1] == ' ' || text[length - 1] == '\t'))
    length--;
  return length;
}

static char *text;
static size_t n, answer;

DRIVER void setup(void) {
  n = opaque(16381);
  text = buffer(n);
  fill_bytes(text, 1200, 32, 127);
  for (size_t i = 1200; i < n; i++)
    text[i] = i % 37 ? ' ' : '\t';
}
DRIVER void run(void) { answer = trimmed_length(text, n); }
DRIVER void check(void) {
  result_bytes(&answer, sizeof answer);
  for (size_t k = 0; k < 140; k++) {
    size_t edges[] = {trimmed_length(text, 1190 + k),
                      trimmed_length(text + 1201, k)};
    result_bytes(edges, sizeof edges);
  }
}
