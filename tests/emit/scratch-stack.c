// The buffers of a function's filters share one place, which no level of a
// recursion holds during a call.
//
// REQUIRES: avx2
// RUN: %force(compress) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: llc %t.ll -o - | FileCheck %s --check-prefix=FRAME
#include "trial.h"

// CHECK-COUNT-3: with plan compress

// FRAME-LABEL: distinct:
// FRAME-NOT: subq ${{[0-9][0-9][0-9]+}}, %rsp
// FRAME: testq
// CHECK-LABEL: @distinct(
// CHECK: @llvm.stacksave
// CHECK: @llvm.stackrestore
// CHECK: call {{.*}}@distinct(
KERNEL long distinct(int *values, long n, int *out) {
  if (n == 0)
    return 0;
  int first = values[0];
  long kept = 0;
  for (long i = 0; i < n; i++)
    if (values[i] != first)
      values[kept++] = values[i];
  long found = distinct(values, kept, out);
  out[found] = first;
  return found + 1;
}

// FRAME-LABEL: split:
// FRAME: subq ${{(1?[0-9]?[0-9][0-9]|2[0-2][0-9][0-9])}}, %rsp
// CHECK-LABEL: @split(
// CHECK: @llvm.lifetime.start
// CHECK: @llvm.lifetime.end
KERNEL long split(int *restrict low, int *restrict high, const int *in,
                  long n) {
  long lows = 0, highs = 0;
  for (long i = 0; i < n; i++)
    if (in[i] < 0)
      low[lows++] = in[i];
  for (long i = 0; i < n; i++)
    if (in[i] > 0)
      high[highs++] = in[i];
  return lows - highs;
}

void trial(long n) {
  RESULT(distinct(ARRAY(int, n), n, ARRAY(int, n)));
  RESULT(split(ARRAY(int, n), ARRAY(int, n), ARRAY(int, n), n));
}
