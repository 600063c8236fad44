// The mask of a group's last part is the comparison's last lane, moved down.
// LLVM's back end would fill it up with lanes of a wider comparison.
//
// REQUIRES: avx2
// RUN: %force(interleave.v8.x1.scalartail) -march=skylake-avx512
// RUN: %check
// RUN: %compare-avx512
// RUN: %force(interleave.v8.x1.scalartail) -march=znver4
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan interleave.v8.x1.scalartail
// CHECK-NOT: shufflevector <8 x i1> {{.*}} i32 8
// CHECK: and <8 x i1> {{.*}}, <i1 true, i1 false, i1 false,
KERNEL void mark(uint8_t (*restrict records)[8], const uint8_t *level,
                 uint8_t limit, long n) {
  for (long i = 0; i < n; i++)
    if ((uint8_t)(level[i] + 3) <= limit)
      records[i][0] += 1;
}

void trial(long n) {
  mark((uint8_t (*)[8])ARRAY(uint8_t, 8 * n), ARRAY(uint8_t, n), 130, n);
}
