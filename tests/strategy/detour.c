// A rare block with a call stops the vector code. Scalar code makes the call,
// which sees the earlier stores and may change what later iterations load.
//
// REQUIRES: avx2
// RUN: %force(detour.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

KERNEL void report(int *out, int *in, long i) {
  RESULT(i);
  RESULT(out[i - (i > 0)]);
  RESULT(out[i]);
  in[i + 1] = 1;
}

// CHECK: with plan detour.
// CHECK-LABEL: @halve(
// CHECK-DAG: call void @report(
// CHECK-DAG: icmp {{slt|sgt}} <8 x i32>
// CHECK-DAG: store <8 x i32>
// CHECK-LABEL: @trial(
KERNEL void halve(int *out, int *in, long n) {
  for (long i = 0; i < n; i++) {
    int element = in[i];
    if (__builtin_expect(element < 0, 0))
      report(out, in, i);
    out[i] = element >> 1;
  }
}

void trial(long n) {
  int *in = ARRAY(int, n + 1);
  halve(ARRAY(int, n), in, n);
  for (long i = 0; i < n; i++)
    in[i] &= INT32_MAX;
  halve(ARRAY(int, n), in, n);
  in[n / 3] = in[n - (n > 0)] = -1;
  halve(ARRAY(int, n), in, n);
}
