// A short memcpy becomes loads and stores, and a long one stays a call.
//
// REQUIRES: avx2
// RUN: %force(copy.v32.x1.overlap.short) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan copy.v32.x1.overlap.short:
// CHECK-DAG: load <32 x i8>
// CHECK-DAG: store <32 x i8>
// CHECK-DAG: call void @llvm.memcpy{{.*}} !lanewise.long
KERNEL void copy(void *out, const void *in, size_t bytes) {
  __builtin_memcpy(out, in, bytes);
}

void trial(long n) { copy(ARRAY(char, n), ARRAY(char, n), n); }
