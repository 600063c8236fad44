// Multiplies quantities by unit prices, returning the first line that
// overflows.
// Shape: a signed 32-bit multiply and add, both checked, whose failure returns.
#include "case.h"

KERNEL int line_totals(int32_t *total, const int16_t *quantity,
                       const int32_t *cents, int32_t shipping, int n) {
  for (int i = 0; i < n; i++) {
    int32_t goods, sum;
    if (__builtin_mul_overflow((int32_t)quantity[i], cents[i], &goods))
      return i;
    if (__builtin_add_overflow(goods, shipping, &sum))
      return i;
    total[i] = sum;
  }
  return -1;
}

static int32_t *total, *cents;
static int16_t *quantity;
static int n, bad;

DRIVER void setup(void) {
  n = opaque(10009);
  total = buffer(n * sizeof *total);
  cents = buffer(n * sizeof *cents);
  quantity = buffer(n * sizeof *quantity);
  fill_i32(cents, n, 50, 90000);
  for (int i = 0; i < n; i++)
    quantity[i] = i * 37 % 210 - 10;
}
DRIVER void run(void) { bad = line_totals(total, quantity, cents, 499, n); }
DRIVER void check(void) {
  result_bytes(&bad, sizeof bad);
  result_bytes(total, n * sizeof *total);
  quantity[30] = 1;
  cents[30] = INT32_MAX - 5;
  quantity[70] = -3;
  cents[70] = 1 << 30;
  for (int k = 0; k < 72; k++) {
    bad = line_totals(total, quantity + k, cents + k, k, 50);
    result_bytes(&bad, sizeof bad);
    result_bytes(total, 60 * sizeof *total);
  }
  setup(); // The edge cases changed the inputs.
}
