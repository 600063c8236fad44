// The last element is stored again alone, so that a load of it can forward.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1.masked.last) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v8.x1.masked.last:
// CHECK: store <8 x i32>
// CHECK: call void @llvm.masked.store.v8i32
// CHECK: store i32 %value
KERNEL void fill(int32_t *data, int32_t value, long n) {
  for (long i = 0; i < n; i++)
    data[i] = value;
}

void trial(long n) { fill(ARRAY(int32_t, n), n, n); }
