// Adds each sale's amount to the total of its region.
// Shape: a weighted histogram of doubles over records, with frequent conflicts.
#include "case.h"

#include <string.h>

enum { REGIONS = 24 };
typedef struct {
  double amount;
  uint16_t region;
} Sale;

KERNEL void total_by_region(double *restrict totals, const Sale *sales,
                            size_t n) {
  for (size_t i = 0; i < n; i++)
    totals[sales[i].region] += sales[i].amount;
}

static Sale *sales;
static double totals[REGIONS];
static size_t n;

DRIVER void setup(void) {
  n = opaque(6011);
  sales = buffer(n * sizeof *sales);
  for (size_t i = 0; i < n; i++) {
    int32_t region;
    fill_i32(&region, 1, 0, REGIONS);
    sales[i].region = region;
    fill_f64(&sales[i].amount, 1, 1, 500);
  }
}
DRIVER void run(void) {
  memset(totals, 0, sizeof totals);
  total_by_region(totals, sales, n);
}
DRIVER void check(void) {
  result_f64(totals, REGIONS);
  for (size_t i = 0; i < 50; i++)
    sales[i].region = REGIONS - 1;
  total_by_region(totals, sales, 0);
  total_by_region(totals, sales, 67);
  result_f64(totals, REGIONS);
  setup(); // The edge cases changed the inputs.
}
