// Lane 0 is masked off, and its address is in the guard page.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1.masked) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.{{.*}}v8.x1.masked:
// CHECK: @llvm.masked.load.v8i32
KERNEL void delay(int32_t *restrict out, const int32_t *in, long by, long n) {
  for (long i = 0; i < n; i++)
    out[i] = i >= by ? in[i - by] : 0;
}

void trial(long n) { delay(ARRAY(int32_t, n), ARRAY(int32_t, n - 3), 3, n); }
