// Finds where the lowest price is. Each comparison depends on those before it,
// so clang makes them one by one.
#include "../bench/case.h"

KERNEL int cheapest(const float *price, int n) {
  float low = price[0];
  int at = 0;
  for (int i = 1; i < n; i++)
    if (price[i] < low)
      low = price[i], at = i;
  return at;
}

// The rest lets bench/run check and time it.
enum { PRICES = 4000 };
static float *price;
static int found;

DRIVER void setup(void) {
  fill_f32(price = buffer(PRICES * sizeof *price), PRICES, 1, 100);
}
DRIVER void run(void) { found = cheapest(price, opaque(PRICES)); }
DRIVER void check(void) { result_bytes(&found, sizeof found); }
