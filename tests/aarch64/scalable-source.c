// The user's own SVE code stays as it is, in a rare branch too, and a bound made
// of the vector length is not expanded.
//
// REQUIRES: qemu-aarch64
// RUN: %choose %sve256
// RUN: %check
// RUN: %compare-aarch64 -march=armv8-a+sve
// RUN: %force(exit) %sve
// RUN: %compare-aarch64 -march=armv8-a+sve
#include "trial.h"
#include <arm_sve.h>

KERNEL __attribute__((cold)) void note(void) {
  __asm__ volatile("" ::: "memory");
}

// CHECK-LABEL: @triple(
// CHECK: @llvm.masked.store.nxv4i32
KERNEL void triple(int *restrict y, const int *restrict x, int *restrict log,
                   int entries, int n) {
  for (int i = 0; i < n; i++) {
    if (__builtin_expect(x[i] == -1, 0)) {
      note();
      svst1(svwhilelt_b32(0, entries), log, svdup_s32(i));
    }
    y[i] = x[i] >> 3;
  }
}

KERNEL unsigned sum_until(const unsigned *x) {
  unsigned sum = 0;
  for (uint64_t i = 0; i < svcntb() * 8 && x[i] != 3; i++)
    sum += x[i];
  return sum;
}

void trial(long n) {
  int *x = ARRAY(int, n + 1);
  x[n] = -1;
  triple(ARRAY(int, n + 1), x, ARRAY(int, 4), 4, (int)n + 1);
  RESULT(sum_until(ARRAY(unsigned, (long)svcntb() * 8)));
}
