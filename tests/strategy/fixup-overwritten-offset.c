// An index comes from the iteration before, and from an offset that the loop
// overwrites. Right after that store, the index still has the old offset.
//
// REQUIRES: avx2
// RUN: %force(fixup.v4.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}fixup.
// CHECK: store <4 x i64>
KERNEL void follow(long *out, const int *restrict in, long *offset, long n) {
  long from = 0;
  for (long i = 0; i < n; i++) {
    long next = i + *offset;
    out[i] = in[from];
    from = next;
  }
}

void trial(long n) {
  int *in = ARRAY(int, n + 64);
  for (long i = 0; i < n + 64; i++)
    in[i] &= 63;
  for (long at = 0; at < n && at <= 17; at++) {
    long *out = ARRAY(long, n);
    out[at] = 0;
    follow(out, in, &out[at], n);
  }
}
