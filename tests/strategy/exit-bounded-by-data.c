// Only an exit that depends on data keeps the index inside the array. Lanes
// past that exit have no such bound, so they must stop at the end of the page.
//
// REQUIRES: avx2
// RUN: %force(exit.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan exit.
// CHECK: icmp eq <8 x i32> {{.*}}, splat (i32 7)
KERNEL long scan(const int keys[static 19], const uint8_t *limits, long n,
                 int *restrict out) {
  long i = 0;
  for (; i < n; i++) {
    out[i] = 1;
    if (i >= (limits[i] & 18))
      break;
    out[i + 1000] = 2;
    if (keys[i] == 7)
      return -i;
  }
  return i;
}

void trial(long n) {
  RESULT(scan(ARRAY(int, 19), __builtin_memset(ARRAY(uint8_t, n), 18, n), n,
              ARRAY(int, 1019)));
}
