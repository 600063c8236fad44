// Makes timestamps relative to one of them, in place, last first.
// Shape: a backward 64-bit update that reads one element of the range it
// overwrites.
#include "case.h"

#include <string.h>

KERNEL void rebase_times(int64_t *times, long n, long origin, int64_t offset) {
  for (long i = n - 1; i >= 0; i--)
    times[i] = times[i] - times[origin] + offset;
}

static int64_t *original, *times;
static long n;

DRIVER void setup(void) {
  n = opaque(2711);
  original = buffer(n * sizeof *original);
  times = buffer(n * sizeof *times);
  for (long i = 0; i < n; i++)
    original[i] = 1700000000000 + i * 40 + i * i % 17;
}
DRIVER void run(void) {
  memcpy(times, original, n * sizeof *times);
  rebase_times(times, n, opaque(3), 500);
}
DRIVER void check(void) {
  result_bytes(times, n * sizeof *times);
  rebase_times(times, 0, 0, 1);
  for (long origin = 0; origin < 50; origin++) {
    memcpy(times, original, 50 * sizeof *times);
    rebase_times(times, 45, origin, -7);
    result_bytes(times, 50 * sizeof *times);
  }
}
