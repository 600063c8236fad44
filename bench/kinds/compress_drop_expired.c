// Removes expired entries from a cache's parallel arrays, in place.
// Shape: an in-place filter of two arrays of different widths.
#include "case.h"

#include <string.h>

KERNEL int drop_expired(uint64_t *key, int32_t *expiry, int n, int32_t now) {
  int kept = 0;
  for (int i = 0; i < n; i++) {
    if (expiry[i] <= now)
      continue;
    key[kept] = key[i];
    expiry[kept] = expiry[i];
    kept++;
  }
  return kept;
}

static uint64_t *key, *first_key;
static int32_t *expiry, *first_expiry;
static int n, kept;

static void restore(void) {
  memcpy(key, first_key, n * sizeof *key);
  memcpy(expiry, first_expiry, n * sizeof *expiry);
}

DRIVER void setup(void) {
  n = opaque(6011);
  key = buffer(n * sizeof *key);
  first_key = buffer(n * sizeof *first_key);
  expiry = buffer(n * sizeof *expiry);
  first_expiry = buffer(n * sizeof *first_expiry);
  fill_bytes(first_key, n * 8, 0, 256);
  fill_i32(first_expiry, n, 0, 1000);
}
DRIVER void run(void) {
  restore();
  kept = drop_expired(key, expiry, n, 200);
}
DRIVER void check(void) {
  result_bytes(&kept, sizeof kept);
  result_bytes(key, n * sizeof *key);
  result_bytes(expiry, n * sizeof *expiry);
  for (int k = 0; k < 50; k++) {
    restore();
    kept = drop_expired(key, expiry, k, k % 5 * 300 - 1);
    result_bytes(&kept, sizeof kept);
    result_bytes(key, 60 * sizeof *key);
    result_bytes(expiry, 60 * sizeof *expiry);
  }
}
