// A permute spreads consecutive elements over the lanes that want one. Nothing
// past the last of them is read.
//
// REQUIRES: avx2
// RUN: %force(expand.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(expand.v16) -march=znver4
// RUN: FileCheck %s --check-prefix=WIDE < %t.remarks
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan expand.
// WIDE: with plan {{[^ ]*}}expand.
// CHECK-LABEL: @unpack(
// CHECK-NOT: gather
// CHECK: @llvm.x86.avx2.perm
// CHECK-NOT: gather
// CHECK-LABEL: @trial(
KERNEL long unpack(int *restrict out, const int *present, const int *packed,
                   long n) {
  long used = 0;
  for (long i = 0; i < n; i++)
    out[i] = present[i] > 0 ? packed[used++] : -1;
  return used;
}

void trial(long n) {
  int *present = ARRAY(int, n);
  long used = unpack(ARRAY(int, n), present, ARRAY(int, n), n);
  RESULT(unpack(ARRAY(int, n), present, ARRAY(int, used), n));
}
