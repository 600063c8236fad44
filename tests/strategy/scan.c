// A prefix sum of eight lanes takes three shifts and adds. Strict floats must
// be added in order, so they get no scan.
//
// REQUIRES: avx2
// RUN: %force(scan.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan scan.
// CHECK-NOT: with plan

// CHECK-LABEL: @offsets(
// CHECK: lw.body{{.*}}:
// CHECK: shufflevector
// CHECK: add <8 x i32>
// CHECK: shufflevector
// CHECK: add <8 x i32>
// CHECK: shufflevector
// CHECK: add <8 x i32>
// CHECK: store <8 x i32>
// CHECK: br i1 {{.*}} !llvm.loop
KERNEL unsigned offsets(unsigned *out, const unsigned *sizes, long n) {
  unsigned total = 5;
  for (long i = 0; i < n; i++)
    out[i] = total += sizes[i];
  return total;
}

// CHECK-LABEL: @strict(
// CHECK-NOT: fadd <
void strict(float *data, long n) {
  float total = 0;
  for (long i = 0; i < n; i++)
    data[i] = total += data[i];
}

void trial(long n) {
  unsigned *sizes = ARRAY(unsigned, n);
  RESULT(offsets(ARRAY(unsigned, n), sizes, n));
  RESULT(offsets(sizes, sizes, n));
}
