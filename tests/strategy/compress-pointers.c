// Pointers are compressed as integers of the same size.
//
// REQUIRES: avx2
// RUN: env LANEWISE_OPTIONS=force=compress.v8.x1 %clang -O2 -fpass-plugin=%plugin -march=znver4 -I %inputs -Rpass=lanewise -S -emit-llvm %s -o %t.ll 2> %t.remarks
// RUN: %check --check-prefixes=CHECK,WIDE
// RUN: llc %t.ll -o - | FileCheck %s --check-prefix=ASM
// RUN: %compare-avx512
// RUN: %force(compress.v4.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan compress.
// WIDE: @llvm.experimental.vector.compress.v8i64
// ASM: vpcompressq
KERNEL long drop_nulls(void **restrict out, void **restrict in, long n) {
  long kept = 0;
  for (long i = 0; i < n; i++)
    if (in[i])
      out[kept++] = in[i];
  return kept;
}

void trial(long n) {
  void **in = ARRAY(void *, n);
  for (long i = 0; i < n; i += 3)
    in[i] = NULL;
  RESULT(drop_nulls(ARRAY(void *, n - (n + 2) / 3), in, n));
}
