// Finds the last sample of greatest magnitude in a clip.
// Shape: an argmax over 16-bit values, where the last tie wins.
#include "case.h"

KERNEL int loudest_sample(const int16_t *samples, int n) {
  int peak = 0, where = -1;
  for (int i = 0; i < n; i++) {
    int level = samples[i] < 0 ? -samples[i] : samples[i];
    if (level >= peak) {
      peak = level;
      where = i;
    }
  }
  return where;
}

static int16_t *samples;
static int n, answer;

DRIVER void setup(void) {
  n = opaque(12007);
  samples = buffer(n * sizeof *samples);
  fill_bytes(samples, n * sizeof *samples, 0, 256);
  for (int i = 0; i < n; i++)
    samples[i] /= 2;
}
DRIVER void run(void) { answer = loudest_sample(samples, n); }
DRIVER void check(void) {
  result_bytes(&answer, sizeof answer);
  samples[5] = INT16_MIN;
  samples[69] = INT16_MIN;
  samples[90] = INT16_MAX;
  for (int k = 0; k < 140; k++) {
    int where = loudest_sample(samples, k);
    result_bytes(&where, sizeof where);
  }
  setup(); // The edge cases changed the inputs.
}
