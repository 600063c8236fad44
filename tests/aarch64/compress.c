// A mask's bits come from one sum across its lanes, and pick a row for tbl.
//
// REQUIRES: qemu-aarch64
// RUN: %force(compress.v4.x1) %neon
// RUN: llc %t.ll -o - | FileCheck %s
// RUN: %compare-aarch64
// RUN: %force(compress.v8.x1) %sve256
// RUN: llc %t.ll -o - | FileCheck %s
// RUN: %compare-aarch64
// RUN: %force(compress.v16.x1) %sve512
// RUN: llc %t.ll -o - | FileCheck %s
// RUN: %compare-aarch64
#include "trial.h"

// CHECK-LABEL: keep_positive:
// CHECK: %lw.body
// CHECK-NOT: {{bfi|cnt}}
// CHECK: tbl v
KERNEL long keep_positive(int *restrict out, const int *in, long n) {
  long kept = 0;
  for (long i = 0; i < n; i++)
    if (in[i] > 0)
      out[kept++] = in[i];
  return kept;
}

void trial(long n) { RESULT(keep_positive(ARRAY(int, n), ARRAY(int, n), n)); }
