// A byte that scalar code leaves alone is not stored to, even with its old
// value: another thread may own it. Read-only pages catch such a store.
//
// REQUIRES: avx2
// RUN: %force(v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.x1.
// CHECK-LABEL: @clamp(
// CHECK-NOT: store <
// CHECK: @llvm.masked.store.v8f32
// CHECK-NOT: store <
// CHECK-LABEL: @trial(
KERNEL void clamp(float *data, float most, long n) {
  for (long i = 0; i < n; i++)
    if (data[i] > most)
      data[i] = most;
}

void trial(long n) {
  float *data = ARRAY(float, n);
  clamp(data, 3, n);
  make_read_only(data);
  clamp(data, 3, n);
}
