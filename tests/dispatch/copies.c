// A loop that gains gets a copy for each level, behind a load and a branch.
//
// REQUIRES: x86-64
// RUN: env LANEWISE_OPTIONS=strict,dispatch %choose -march=x86-64
// RUN: %check --implicit-check-not=ifunc --implicit-check-not=global_ctors
// RUN: %compare
// RUN: env LANEWISE_LEVEL=x86-64-v3 %t.ll.vector | diff %t.ll.expected -
// RUN: env LANEWISE_LEVEL=x86-64 %t.ll.vector | diff %t.ll.expected -
// RUN: env LANEWISE_OPTIONS=strict,dispatch=x86-64-v3 %choose -march=x86-64
// RUN: grep x86_64_v3 %t.ll && not grep x86_64_v4 %t.ll
//
// Flags that take registers away are obeyed, and the highest level needs none.
// RUN: env LANEWISE_OPTIONS=strict,dispatch %choose -mno-implicit-float
// RUN: not grep lanewise.rank %t.ll
// RUN: env LANEWISE_OPTIONS=strict,dispatch %choose -mno-avx
// RUN: not grep lanewise.rank %t.ll
// RUN: env LANEWISE_OPTIONS=strict,dispatch %choose -march=x86-64-v4
// RUN: not grep lanewise.rank %t.ll
#include "trial.h"

// CHECK-LABEL: define {{.*}} @cheapest(
// CHECK: load atomic i32, ptr @lanewise.rank.1 monotonic
// CHECK-DAG: call {{.*}} @cheapest.x86_64_v3(
// CHECK-DAG: call {{.*}} @cheapest.x86_64_v4(
KERNEL long cheapest(const long *price, long n) {
  long low = INT64_MAX;
  long at = -1;
  for (long i = 0; i < n; i++)
    if (price[i] < low)
      low = price[i], at = i;
  return at;
}

// A serial loop gains nothing.
// CHECK-LABEL: define {{.*}} @chase(
// CHECK-NOT: lanewise.rank
// CHECK: {{^}}}
KERNEL unsigned chase(const uint8_t *next, long n) {
  unsigned at = 0;
  for (long i = 0; i < n; i++)
    at = next[at];
  return at;
}

__attribute__((noinline)) void pause_between_rows(void) {
  __asm__ volatile("");
}

// The load is outside the loop that stays.
// CHECK-LABEL: define {{.*}} @scale_rows(
// CHECK-NOT: phi i64
// CHECK: load atomic i32, ptr @lanewise.rank.1
// CHECK: call {{.*}} @scale_rows.x86_64_v3(
KERNEL void scale_rows(int *restrict out, const int *in, long rows, long n) {
  for (long y = 0; y < rows; y++) {
    for (long x = 0; x < n; x++)
      out[y * n + x] = (int)((unsigned)in[x] * in[x]) >> (in[x] & 7);
    pause_between_rows();
  }
}

// CHECK: define internal {{.*}} @cheapest.x86_64_v3(
// CHECK: load <4 x i64>
// CHECK: define internal {{.*}} @cheapest.x86_64_v4(
void trial(long n) {
  RESULT(cheapest(ARRAY(long, n), n));
  RESULT(chase(ARRAY(uint8_t, 256), n));
  scale_rows(ARRAY(int, 3 * n), ARRAY(int, n), 3, n);
}
