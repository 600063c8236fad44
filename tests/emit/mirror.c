// When all arrays run backward, the lanes stay in the order of memory. The
// induction and the sum are mirrored to match, so the loop has no shuffle.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.x1.
// CHECK: lw.body{{.*}}:
// CHECK-NOT: shufflevector
// CHECK: load <8 x i32>
// CHECK-NOT: shufflevector
// CHECK: store <8 x i32>
// CHECK-NOT: shufflevector
// CHECK: br i1 {{.*}} !llvm.loop
KERNEL uint32_t ramp(uint32_t *restrict out, const uint32_t *in, uint32_t gain,
                     int n) {
  uint32_t total = 0;
  for (int i = n - 1; i >= 0; i--) {
    out[i] = in[i] * gain + i;
    total += in[i];
  }
  return total;
}

void trial(long n) {
  RESULT(ramp(ARRAY(uint32_t, n), ARRAY(uint32_t, n), 3, n));
}
