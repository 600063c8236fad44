// Inductions with a run-time step, that wrap, and that are used after the loop.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x2) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.{{.*}}v8.x2.
// CHECK: lw.body{{.*}}:
// CHECK: phi <8 x i32>
// CHECK: store <8 x i32>
KERNEL uint32_t ramp(uint32_t *out, uint32_t value, uint32_t step, long n) {
  uint8_t wraps = 250;
  for (uint32_t *end = out + n; out != end; value += step, wraps += 3)
    *out++ = value ^ wraps;
  return value + wraps;
}

void trial(long n) { RESULT(ramp(ARRAY(uint32_t, n), -9, 0x1234567 * n, n)); }
