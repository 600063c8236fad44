// Finds the item with the best ratio of value to cost, with no division.
// Shape: a selection whose test multiplies the best so far.
#include "case.h"

KERNEL size_t best_value(const float *value, const float *cost, size_t n) {
  float best_value = 0, best_cost = 1;
  size_t best = 0;
  for (size_t i = 0; i < n; i++)
    if (value[i] * best_cost > best_value * cost[i]) {
      best_value = value[i];
      best_cost = cost[i];
      best = i;
    }
  return best;
}

static float *value, *cost;
static size_t n, best;

DRIVER void setup(void) {
  n = opaque(4001);
  value = buffer(n * sizeof *value);
  cost = buffer(n * sizeof *cost);
  fill_f32(value, n, 1, 500);
  fill_f32(cost, n, 1, 90);
}
DRIVER void run(void) { best = best_value(value, cost, n); }
DRIVER void check(void) { result_bytes(&best, sizeof best); }
