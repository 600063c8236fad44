// Lists the rows whose 16-bit value lies in a range.
// Shape: a compress of the index itself, wider than the data it tests.
#include "case.h"

KERNEL size_t rows_in_range(uint32_t *rows, const uint16_t *value, uint32_t n,
                            uint16_t low, uint16_t high) {
  size_t count = 0;
  for (uint32_t i = 0; i < n; i++)
    if (value[i] >= low && value[i] <= high)
      rows[count++] = i;
  return count;
}

static uint32_t *rows, n;
static uint16_t *value;
static size_t count;

DRIVER void setup(void) {
  n = opaque(16001);
  rows = buffer(n * sizeof *rows);
  value = buffer(n * sizeof *value);
  fill_bytes(value, n * 2, 0, 256);
}
DRIVER void run(void) { count = rows_in_range(rows, value, n, 20000, 38000); }
DRIVER void check(void) {
  result_bytes(&count, sizeof count);
  result_bytes(rows, n * sizeof *rows);
  for (uint32_t k = 0; k < 70; k++) {
    count = rows_in_range(rows, value + k, k, 0, 65535 - k % 4 * 20000);
    result_bytes(&count, sizeof count);
    result_bytes(rows, 80 * sizeof *rows);
  }
}
