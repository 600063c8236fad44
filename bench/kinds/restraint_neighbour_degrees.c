// Sums the degrees of each node's neighbours in a sparse graph.
// Shape: an integer gather and sum, in inner loops of zero to six iterations.
#include "case.h"

KERNEL void neighbour_degrees(int32_t *restrict sums, const int32_t *starts,
                              const int32_t *neighbours, const int32_t *degrees,
                              int nodes) {
  for (int node = 0; node < nodes; node++) {
    int32_t sum = 0;
    for (int edge = starts[node]; edge < starts[node + 1]; edge++)
      sum += degrees[neighbours[edge]];
    sums[node] = sum;
  }
}

static int32_t *sums, *starts, *neighbours, *degrees;
static int n;

DRIVER void setup(void) {
  n = opaque(4003);
  sums = buffer(n * sizeof *sums);
  starts = buffer((n + 1) * sizeof *starts);
  degrees = buffer(n * sizeof *degrees);
  fill_i32(degrees, n, 0, 7);
  for (int i = 0; i < n; i++)
    starts[i + 1] = starts[i] + degrees[i];
  neighbours = buffer(starts[n] * sizeof *neighbours);
  fill_i32(neighbours, starts[n], 0, n);
}
DRIVER void run(void) {
  neighbour_degrees(sums, starts, neighbours, degrees, n);
}
DRIVER void check(void) {
  result_bytes(sums, n * sizeof *sums);
  int32_t hubs[] = {0, 0, 1, 300, 300, 333};
  neighbour_degrees(sums, hubs, neighbours, degrees, 0);
  neighbour_degrees(sums, hubs, neighbours, degrees, 5);
  result_bytes(sums, 8 * sizeof *sums);
}
