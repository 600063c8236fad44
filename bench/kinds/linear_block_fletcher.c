#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A file system's Fletcher checksum of 32-bit words, continued from an earlier
// state.
typedef struct {
  uint64_t word[4];
} Checksum;

KERNEL void block_fletcher(Checksum *sum, const void *block, size_t bytes) {
  const uint32_t *ip = block, *end = ip + bytes / sizeof(uint32_t);
  uint64_t a = sum->word[0], b = sum->word[1], c = sum->word[2],
           d = sum->word[3];
  for (; ip < end; ip++) {
    a += *ip;
    b += a;
    c += b;
    d += c;
  }
  *sum = (Checksum){{a, b, c, d}};
}

static uint8_t *data;
static Checksum sum;
DRIVER void setup(void) {
  data = buffer(131072);
  fill_bytes(data, 131072, 0, 256), memset(data + 40, 255, 600);
}
DRIVER void run(void) {
  sum = (Checksum){{0}}, block_fletcher(&sum, data, opaque(131072));
}
DRIVER void check(void) {
  result_bytes(&sum, sizeof sum);
  for (int m = 0; m < 30000; m += 1 + m / 8)
    block_fletcher(&sum, data + 4, 4 * m + m % 3),
        result_bytes(&sum, sizeof sum);
}
