// A loop that is expected to run hundreds of strips has a price, and is taken.
//
// REQUIRES: avx2
// RUN: %choose -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: vectorized with plan compress.
KERNEL long keep_positive(float *restrict out, const float *in, int n) {
  long kept = 0;
  for (int i = 0; __builtin_expect_with_probability(i < n, 1, 0.99999); i++)
    if (in[i] > 0)
      out[kept++] = in[i];
  return kept;
}

void trial(long n) {
  RESULT(keep_positive(ARRAY(float, n), ARRAY(float, n), n));
}
