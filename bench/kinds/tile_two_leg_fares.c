// The cheapest fare between cities with one change.
// Shape: an integer min-plus product in i-j-k order, without restrict.
#include "case.h"

KERNEL void two_leg_fares(int32_t *best, const int32_t *first,
                          const int32_t *second, int origins, int hubs,
                          int targets) {
  for (int i = 0; i < origins; i++)
    for (int j = 0; j < targets; j++) {
      int32_t cheapest = INT32_MAX;
      for (int k = 0; k < hubs; k++) {
        int32_t fare = first[i * hubs + k] + second[k * targets + j];
        if (fare < cheapest)
          cheapest = fare;
      }
      best[i * targets + j] = cheapest;
    }
}

static int32_t *best, *first, *second;
static int origins, hubs, targets;

DRIVER void setup(void) {
  origins = opaque(83);
  hubs = opaque(61);
  targets = opaque(101);
  best = buffer(origins * targets * sizeof *best);
  first = buffer(origins * hubs * sizeof *first);
  second = buffer(hubs * targets * sizeof *second);
  fill_i32(first, origins * hubs, 30, 900);
  fill_i32(second, hubs * targets, 30, 900);
}
DRIVER void run(void) {
  two_leg_fares(best, first, second, origins, hubs, targets);
}
DRIVER void check(void) {
  result_bytes(best, origins * targets * sizeof *best);
  for (int k = 0; k < 36; k++) {
    two_leg_fares(best, first, second, k % 7, k % 5, k);
    result_bytes(best, 256 * sizeof *best);
  }
}
