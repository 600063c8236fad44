// Finds the last moment with the widest bid-ask spread, and the lowest bid.
// Shape: a last argmax of a difference of strict doubles, next to a minimum.
#include "case.h"

typedef struct {
  double spread, lowest_bid;
  long at;
} Summary;

KERNEL Summary widest_spread(const double *bid, const double *ask, long n) {
  Summary s = {0, 1e300, -1};
  for (long i = 0; i < n; i++) {
    double spread = ask[i] - bid[i];
    if (spread >= s.spread) {
      s.spread = spread;
      s.at = i;
    }
    if (bid[i] < s.lowest_bid)
      s.lowest_bid = bid[i];
  }
  return s;
}

static double *bid, *ask;
static long n;
static Summary summary;

DRIVER void setup(void) {
  n = opaque(8009);
  bid = buffer(n * sizeof *bid);
  ask = buffer(n * sizeof *ask);
  fill_f64(bid, n, 99, 100);
  fill_f64(ask, n, 100, 101);
}
DRIVER void run(void) { summary = widest_spread(bid, ask, n); }
DRIVER void check(void) {
  result_bytes(&summary, sizeof summary);
  bid[5] = __builtin_nan("");
  bid[14] = -0.0;
  bid[17] = 0.0;
  ask[14] = ask[17] = 200;
  for (long k = 0; k < 60; k++) {
    summary = widest_spread(bid, ask, k);
    result_bytes(&summary, sizeof summary);
  }
  setup(); // The edge cases changed the inputs.
}
