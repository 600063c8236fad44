#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Turns 64-bit hashes into slots of a table of prime size, in place.
KERNEL void hash_slots(uint64_t *first, uint64_t *last, uint64_t table_size) {
  for (; first != last; ++first)
    *first %= table_size;
}

static uint64_t *hashes, *slots;
static size_t n;
DRIVER void setup(void) {
  n = opaque(8209);
  hashes = buffer(n * 8), slots = buffer(n * 8);
  fill_bytes(hashes, n * 8, 0, 256);
  memcpy(hashes,
         (uint64_t[]){0, 1, -1, -2, 1ull << 63, INT64_MAX, 1000003, 1000002,
                      1ull << 32},
         72);
}
DRIVER void run(void) {
  memcpy(slots, hashes, n * 8), hash_slots(slots, slots + n, opaque(1000003));
}
DRIVER void check(void) {
  result_bytes(slots, n * 8);
  static const uint64_t sizes[] = {1,
                                   2,
                                   3,
                                   7,
                                   4096,
                                   65537,
                                   INT32_MAX,
                                   UINT32_MAX,
                                   1ull << 32,
                                   4294967311,
                                   INT64_MAX,
                                   1ull << 63,
                                   (1ull << 63) + 1,
                                   -1};
  for (int d = 0; d < 14; d++)
    memcpy(slots, hashes, 4096), hash_slots(slots, slots + 503, sizes[d]),
        result_bytes(slots, 4096);
  for (int m = 0; m < 140; m += 1 + m / 8)
    memcpy(slots, hashes, 1280),
        hash_slots(slots + 1, slots + 1 + m, m ? 97 * m : 0),
        result_bytes(slots, 1280);
}
