// Works out each cell's net inflow, and the flux that leaves it for the next.
// Shape: a float statement that reads what a later one stored an iteration
// before.
#include "case.h"

KERNEL void channel_flow(float *restrict net, float *restrict flux,
                         const float *depth, const float *speed, int n) {
  for (int i = 1; i < n; i++) {
    net[i] = flux[i - 1] - 0.02f * depth[i];
    flux[i] = depth[i] * speed[i];
  }
}

static float *net, *flux, *depth, *speed;
static int n;

DRIVER void setup(void) {
  n = opaque(2999);
  net = buffer(n * sizeof *net);
  flux = buffer(n * sizeof *flux);
  depth = buffer(n * sizeof *depth);
  speed = buffer(n * sizeof *speed);
  fill_f32(depth, n, 0.5f, 4);
  fill_f32(speed, n, -1, 3);
  flux[0] = 2.5f;
}
DRIVER void run(void) { channel_flow(net, flux, depth, speed, n); }
DRIVER void check(void) {
  result_f32(net, n);
  result_f32(flux, n);
  for (int k = 0; k < 40; k++) {
    channel_flow(net, flux, depth + k, speed, k);
    result_f32(net, 40);
    result_f32(flux, 40);
  }
}
