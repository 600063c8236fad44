// An exception comes at the same iteration as in scalar code, after the same
// stores: that of the failing iteration before the check, and not the one after.
//
// REQUIRES: avx2
// RUN: %force(exit.v8.x2) -march=znver3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"

// CHECK: with plan exit.
// CHECK-LABEL: define {{.*}}validate
// CHECK-DAG: store <8 x i32>
// CHECK-DAG: @__cxa_throw
// CHECK-LABEL: @trial(
KERNEL void validate(int *__restrict before, int *__restrict after,
                     const int *in, int bad, long n) {
  for (long i = 0; i < n; i++) {
    before[i] = in[i] ^ 1;
    if (in[i] == bad)
      throw i;
    after[i] = in[i] ^ 2;
  }
}

void trial(long n) {
  const int *in = ARRAY(int, n + 1);
  const long places[] = {0, n / 2, n - n / 8, n};
  for (long place : places)
    try {
      validate(ARRAY(int, n), ARRAY(int, n), in, in[place], n);
    } catch (long iteration) {
      RESULT(iteration);
    }
}
