// An index that was clamped in the iteration before is consecutive only from
// one iteration after the clamp lets go.
//
// REQUIRES: avx2
// RUN: %force(fixup.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan fixup.
// CHECK: load <8 x i32>
KERNEL void delay(int *restrict out, const int *restrict in, long by, long n) {
  long from = 0;
  for (long i = 0; i < n; i++) {
    out[i] = in[from];
    from = i - by > 0 ? i - by : 0;
  }
}

void trial(long n) {
  for (long by = 0; by <= 17; by++)
    delay(ARRAY(int, n), ARRAY(int, n), by, n);
}
