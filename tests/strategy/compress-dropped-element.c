// A branch-free filter also stores the elements that it drops. If the output
// starts inside the input, a later iteration reads one of them.
//
// REQUIRES: avx2
// RUN: %force(compress.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}compress.
// CHECK: @llvm.x86.avx2.perm
KERNEL long keep_positive(int *out, const int *in, long n) {
  long kept = 0;
  for (long i = 0; i < n; i++) {
    int element = in[i];
    out[kept] = element;
    kept += element > 0;
  }
  return kept;
}

void trial(long n) {
  int *data = __builtin_memset(ARRAY(int, n + 1), -1, n * sizeof(int));
  data[n] = 5;
  RESULT(keep_positive(data + n, data, n + 1));
}
