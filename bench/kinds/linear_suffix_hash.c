#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A multiplicative hash of UTF-16 text, from its last unit to its first.
KERNEL unsigned suffix_hash(const uint16_t *text, int length) {
  unsigned hash = 5381;
  while (length > 0)
    hash = (hash << 5) + hash + text[--length];
  return hash;
}

enum { N = 65536 };
static uint16_t *text;
static unsigned hashes[64];
DRIVER void setup(void) {
  text = buffer(N * 2);
  fill_bytes(text, N * 2, 0, 256), memset(text + 9, 255, 90),
      memset(text + 70, 0, 40);
}
DRIVER void run(void) {
  for (int i = 0; i < 64; i++)
    hashes[i] = suffix_hash(text + 1024 * i, 1024 - 9 * i);
}
DRIVER void check(void) {
  result_bytes(hashes, sizeof hashes);
  for (int m = -1; m < N; m += 1 + m / 8)
    result_bytes((unsigned[]){suffix_hash(text + 1, m)}, 4);
}
