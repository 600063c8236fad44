// Turns byte lengths into the offsets of strings padded to four bytes.
// Shape: an exclusive, widening prefix sum whose total is returned.
#include "case.h"

KERNEL uint32_t string_offsets(uint32_t *offset, const uint8_t *length,
                               size_t n, uint32_t start) {
  for (size_t i = 0; i < n; i++) {
    offset[i] = start;
    start += (length[i] + 3u) & ~3u;
  }
  return start;
}

static uint32_t *offset, end;
static uint8_t *length;
static size_t n;

DRIVER void setup(void) {
  n = opaque(20011);
  offset = buffer(n * sizeof *offset);
  length = buffer(n * sizeof *length);
  fill_bytes(length, n, 0, 120);
}
DRIVER void run(void) { end = string_offsets(offset, length, n, 64); }
DRIVER void check(void) {
  result_bytes(&end, sizeof end);
  result_bytes(offset, n * sizeof *offset);
  for (size_t k = 0; k < 70; k++) {
    end = string_offsets(offset, length + k, k, -500);
    result_bytes(&end, sizeof end);
    result_bytes(offset, 80 * sizeof *offset);
  }
}
