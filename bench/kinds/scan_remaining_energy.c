// The energy left in an impulse response from each sample to its end.
// Shape: a backward float suffix sum of squares.
// flags: -ffast-math
#include "case.h"

KERNEL void remaining_energy(float *energy, const float *response, int n) {
  float sum = 0;
  for (int i = n - 1; i >= 0; i--) {
    sum += response[i] * response[i];
    energy[i] = sum;
  }
}

static float *energy, *response;
static int n;

DRIVER void setup(void) {
  n = opaque(9001);
  energy = buffer(n * sizeof *energy);
  response = buffer(n * sizeof *response);
  fill_f32(response, n, -1, 1);
}
DRIVER void run(void) { remaining_energy(energy, response, n); }
DRIVER void check(void) {
  result_f32(energy, n);
  for (int k = 0; k < 40; k++) {
    remaining_energy(energy, response + k, k);
    result_f32(energy, 48);
  }
}
