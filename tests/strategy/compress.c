// A permute moves the kept lanes together. The output has room for just the
// kept elements, so a store past the final count faults, even one of the old
// value.
//
// REQUIRES: avx2
// RUN: %force(compress.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(compress.v16) -march=znver4
// RUN: FileCheck %s --check-prefix=WIDE < %t.remarks
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan compress.
// WIDE: with plan {{[^ ]*}}compress.
// CHECK-LABEL: @keep_positive(
// CHECK: icmp {{sgt|slt}} <8 x i32>
// CHECK: @llvm.x86.avx2.perm
// CHECK-LABEL: @trial(
KERNEL long keep_positive(int *out, const int *in, long n) {
  long kept = 0;
  for (long i = 0; i < n; i++)
    if (in[i] > 0)
      out[kept++] = in[i];
  return kept;
}

void trial(long n) {
  int *in = ARRAY(int, n);
  long kept = keep_positive(ARRAY(int, n), in, n);
  RESULT(keep_positive(ARRAY(int, kept), in, n));
  RESULT(keep_positive(in, in, n));
  RESULT(keep_positive(ARRAY(int, kept), in, kept));
}
