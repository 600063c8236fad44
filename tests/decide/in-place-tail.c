// A caller may come back with the same rows. A load of them would wait for the
// two stores of an overlapping tail.
//
// REQUIRES: x86-64
// RUN: %choose -march=znver3
// RUN: %check
#include "trial.h"

// CHECK: :[[#@LINE+2]]:3: remark: vectorized with plan {{.*}}overlap
KERNEL void third(unsigned *restrict out, const unsigned *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] * in[i] / 3;
}

// CHECK-NOT: overlap
KERNEL void third_in_place(unsigned *row, long n) {
  for (long i = 0; i < n; i++)
    row[i] = row[i] * row[i] / 3;
}
