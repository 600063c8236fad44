// A plan that is named in full stays available where a strategy would replace
// it, so that stored plan files keep working.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1.scalartail) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.x1.scalartail
// CHECK-NOT: umax.v8i8
// CHECK: umax.v8i32
KERNEL int brightest(const uint8_t *in, long n) {
  int most = 0;
  for (long i = 0; i < n; i++)
    most = in[i] > most ? in[i] : most;
  return most;
}

void trial(long n) { RESULT(brightest(ARRAY(uint8_t, n), n)); }
