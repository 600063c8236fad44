// What was stored four iterations ago stays in a register: the loop loads only
// its input.
//
// REQUIRES: avx2
// RUN: %force(lag.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}lag.
// CHECK: lw.body{{.*}}:
// CHECK: load <16 x i8>
// CHECK-NOT: load
// CHECK: store <16 x i8>
// CHECK-NOT: load
// CHECK: br i1 {{.*}} !llvm.loop
KERNEL void unfilter(uint8_t *restrict row, const uint8_t *deltas, long n) {
  for (long i = 4; i < n; i++)
    row[i] = row[i - 4] + deltas[i];
}

void trial(long n) { unfilter(ARRAY(uint8_t, n), ARRAY(uint8_t, n), n); }
