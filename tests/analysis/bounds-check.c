// A bounds check fails at the same iteration as in scalar code, and with the
// same contents of memory: even the store that comes before the check.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x2) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"
#include <setjmp.h>

// CHECK: with plan widen.{{.*}}v8.x2.
// CHECK-LABEL: @checked(
// CHECK-DAG: store <8 x i32>
// CHECK-DAG: call void @fail(
static jmp_buf handler;

KERNEL _Noreturn void fail(size_t index) {
  RESULT(index);
  longjmp(handler, 1);
}

KERNEL void checked(uint32_t *restrict visited, uint32_t *restrict data,
                    size_t size, size_t n) {
  for (size_t i = 0; i < n; i++) {
    visited[i] += 1;
    if (i >= size)
      fail(i);
    data[i] *= 3;
  }
}

void trial(long n) {
  checked(ARRAY(uint32_t, n), ARRAY(uint32_t, n), n, n);
  if (!setjmp(handler))
    checked(ARRAY(uint32_t, n + 1), ARRAY(uint32_t, n), n, n + 20);
}
