// A byte fill arrives as memset. Short ones become stores, and long ones stay
// with the library.
//
// REQUIRES: avx2
// RUN: %force(fill.v32.x1.overlap.short) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan fill.v32.x1.overlap.short:
// CHECK-DAG: store <32 x i8>
// CHECK-DAG: store <16 x i8>
// CHECK-DAG: call void @llvm.memset{{.*}} !lanewise.long
KERNEL void fill(uint8_t *out, uint8_t value, long n) {
  for (long i = 0; i < n; i++)
    out[i] = value;
}

void trial(long n) { fill(ARRAY(uint8_t, n), n + 1, n); }
