// A search tests its first iterations in one step, before any loop.
//
// REQUIRES: avx2
// RUN: %force(exit.v8.x4) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan exit.
// CHECK-LABEL: @find(
// CHECK: icmp eq <32 x i32>
// CHECK: lw.body{{.*}}:
KERNEL long find(const int *items, int wanted, long n) {
  for (long i = 0; i < n; i++)
    if (items[i] == wanted)
      return i;
  return -1;
}

__attribute__((optnone)) void trial(long n) {
  int *items = ARRAY(int, n);
  for (long at = 0; at < n && at < 70; at++)
    RESULT(find(items, items[at], 1000000));
}
