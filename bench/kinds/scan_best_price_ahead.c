// Gives each day the highest price from that day on.
// Shape: a backward running maximum of signed 32-bit values.
#include "case.h"

KERNEL void best_price_ahead(int32_t *best, const int32_t *prices, int n) {
  int32_t highest = INT32_MIN;
  for (int i = n - 1; i >= 0; i--) {
    if (prices[i] > highest)
      highest = prices[i];
    best[i] = highest;
  }
}

static int32_t *best, *prices;
static int n;

DRIVER void setup(void) {
  n = opaque(5009);
  best = buffer(n * sizeof *best);
  prices = buffer(n * sizeof *prices);
  fill_i32(prices, n, -300, 300);
  for (int i = 0; i < n; i++)
    prices[i] += 4000 - i;
}
DRIVER void run(void) { best_price_ahead(best, prices, n); }
DRIVER void check(void) {
  result_bytes(best, n * sizeof *best);
  prices[17] = INT32_MAX;
  prices[40] = INT32_MIN;
  for (int k = 0; k < 70; k++) {
    best_price_ahead(best, prices, k);
    result_bytes(best, 70 * sizeof *best);
  }
  best_price_ahead(prices, prices, n);
  result_bytes(prices, n * sizeof *prices);
  setup(); // The edge cases changed the inputs.
}
