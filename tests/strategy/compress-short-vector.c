// Eight bytes are less than the AVX-512 instruction can compress, so they are
// permuted.
//
// REQUIRES: avx2
// RUN: env LANEWISE_OPTIONS=force=compress.v8.x1 %clang -O2 -fpass-plugin=%plugin -march=znver4 -I %inputs -Rpass=lanewise -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:
// RUN: %force(compress.v8.x1) -march=znver4
// RUN: %check --implicit-check-not=vector.compress
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan compress.widen.v8.x1.
KERNEL long keep_positive(signed char *restrict out, const signed char *in,
                          long n) {
  long kept = 0;
  for (long i = 0; i < n; i++)
    if (in[i] > 0)
      out[kept++] = in[i];
  return kept;
}

void trial(long n) {
  RESULT(keep_positive(ARRAY(signed char, n), ARRAY(signed char, n), n));
}
