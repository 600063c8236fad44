// Mixes one signal into another, unrolled five times by hand. Read as groups of
// five, the loop is all shuffles; taken as it lies in memory, it needs none.
#include "../bench/case.h"

KERNEL void crossfade(float *mix, const float *next, float weight, long n) {
  for (long i = 0; i < n; i += 5) {
    mix[i + 0] += weight * (next[i + 0] - mix[i + 0]);
    mix[i + 1] += weight * (next[i + 1] - mix[i + 1]);
    mix[i + 2] += weight * (next[i + 2] - mix[i + 2]);
    mix[i + 3] += weight * (next[i + 3] - mix[i + 3]);
    mix[i + 4] += weight * (next[i + 4] - mix[i + 4]);
  }
}

// The rest lets bench/run check and time it.
enum { SAMPLES = 2205 };
static float *mix, *next;

DRIVER void setup(void) {
  fill_f32(mix = buffer(SAMPLES * sizeof *mix), SAMPLES, -1, 1);
  fill_f32(next = buffer(SAMPLES * sizeof *next), SAMPLES, -1, 1);
}
DRIVER void run(void) { crossfade(mix, next, 0.25f, opaque(SAMPLES)); }
DRIVER void check(void) { result_f32(mix, SAMPLES); }
