// Merged stores have changed places, so they cannot become one scatter.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-NOT: with plan reroll
// CHECK: define {{.*}} @twice(
KERNEL void twice(int *const *restrict places, const int *restrict in, long n) {
  for (long i = 0; i < n; i++) {
    int *x = places[2 * i], *y = places[2 * i + 1];
    int s = in[2 * i], t = in[2 * i + 1];
    *x = s;
    *y = t;
    if (s & 1)
      *x = s ^ 6;
    if (t & 1)
      *y = t ^ 6;
  }
}

__attribute__((optnone)) void trial(long n) {
  int *out = ARRAY(int, n), **places = ARRAY(int *, 2 * n);
  for (long i = 0; i < 2 * n; i++)
    places[i] = out + i / 2;
  twice(places, ARRAY(int, 2 * n), n);
  for (long i = 0; i < 2 * n; i++)
    places[i] = NULL;
}
