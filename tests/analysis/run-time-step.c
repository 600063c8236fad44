// A bounds check on an index with a step that is known only at run time, in
// either direction, only limits the count.
//
// REQUIRES: avx2
// RUN: %force(widen.v4) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v4
// CHECK-LABEL: @mix_range(
KERNEL long mix_range(long *out, long first, long step, long last,
                      unsigned long length) {
  long k = 0;
  for (long i = first; (unsigned long)i < length; i += step) {
    out[k++] = i ^ i >> 3;
    if (i == last)
      break;
  }
  return k;
}

void trial(long n) {
  for (long step = -3; step <= 3; step++)
    for (long first = 0; first <= 4 * n; first += n + 1)
      RESULT(mix_range(ARRAY(long, n + 1), first, step, first + (n * step),
                       3 * n));
}
