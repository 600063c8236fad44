// Every rung runs, on the array or on a spare stack slot.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1.branchless) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.x1.branchless:
// CHECK: alloca
// CHECK: store <8 x i32>
// CHECK: select i1 {{.*}}, ptr
// CHECK: store <4 x i32>
// CHECK-NOT: br {{i1|label}}
// CHECK: store <2 x i32>
// CHECK-NOT: br {{i1|label}}
// CHECK: store i32
KERNEL void bump(uint32_t *data, long n) {
  for (long i = 0; i < n; i++)
    data[i] += 7;
}

void trial(long n) { bump(ARRAY(uint32_t, n), n); }
