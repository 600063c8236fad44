// Divides a spectrum in place by one of its own bins, plus one.
// Shape: a loop-invariant address that one iteration overwrites; splitting the
// range there frees the rest.
#include "case.h"

#include <string.h>

KERNEL void relative_to(float *level, size_t n, size_t reference) {
  for (size_t i = 0; i < n; i++)
    level[i] = level[i] / (level[reference] + 1);
}

static float *level, *measured;
static size_t n;

DRIVER void setup(void) {
  n = opaque(8193);
  level = buffer(n * sizeof *level);
  measured = buffer(n * sizeof *measured);
  fill_f32(measured, n, 0.5f, 40);
}
DRIVER void run(void) {
  memcpy(level, measured, n * sizeof *level);
  relative_to(level, n, n / 3);
}
DRIVER void check(void) {
  result_f32(level, n);
  for (size_t k = 0; k < 60; k++) {
    memcpy(level, measured, 64 * sizeof *level);
    relative_to(level, k, k * 7 % 41);
    result_f32(level, 64);
  }
}
