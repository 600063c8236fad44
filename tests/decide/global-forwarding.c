// Two places in one global are known to be neighbours, so the model sees that a
// masked store would hold up the next vector's load.
//
// REQUIRES: avx2
// RUN: %choose -march=znver4
// RUN: %check
// RUN: %compare-avx512
#include "trial.h"

enum { COUNT = 2000 };
float sums[COUNT], terms[COUNT];

// CHECK-NOT: with plan interleave
// CHECK: define {{.*}}@add_to_odd
KERNEL void add_to_odd(void) {
  for (int i = 1; i < COUNT; i += 2)
    sums[i] = sums[i - 1] + terms[i];
}

void trial(long n) {
  for (int i = 0; i < COUNT; i++)
    sums[i] = terms[i] = (float)(n + i);
  add_to_odd();
  RESULT(sums[(2 * n + 1) % COUNT]);
}
