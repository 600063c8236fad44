// Finds the first sample that is too loud. Clang does not vectorize a loop that
// may stop early, unless it knows that the whole array can be read.
#include "../bench/case.h"

KERNEL long first_clipped(const int16_t *sample, long n) {
  for (long i = 0; i < n; i++)
    if (sample[i] > 30000 || sample[i] < -30000)
      return i;
  return -1;
}

// The rest lets bench/run check and time it.
enum { SAMPLES = 4000 };
static int16_t *sample;
static long found;

DRIVER void setup(void) {
  sample = buffer(SAMPLES * sizeof *sample);
  fill_bytes(sample, SAMPLES * sizeof *sample, 0, 100);
  sample[SAMPLES - 100] = INT16_MAX;
}
DRIVER void run(void) { found = first_clipped(sample, opaque(SAMPLES)); }
DRIVER void check(void) { result_bytes(&found, sizeof found); }
