// The cursor is checked against the room in the output. When that runs out, the
// loop leaves at the same iteration as scalar code, with the output full.
//
// REQUIRES: avx2
// RUN: %force(compress.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}compress.
// CHECK-LABEL: @keep_positive(
// CHECK: @llvm.usub.sat.i64(i64 %room,
// CHECK: @llvm.x86.avx2.perm
// CHECK-LABEL: @trial(
KERNEL long keep_positive(int *restrict out, size_t room, const int *in,
                          long n) {
  size_t kept = 0;
  for (long i = 0; i < n; i++)
    if (in[i] > 0) {
      if (kept >= room)
        return -1 - i;
      out[kept++] = in[i];
    }
  return kept;
}

void trial(long n) {
  int *in = ARRAY(int, n);
  long kept = keep_positive(ARRAY(int, n), n, in, n);
  const long rooms[] = {kept, kept - (kept > 0), kept / 2, 0};
  for (int i = 0; i < 4; i++)
    RESULT(keep_positive(ARRAY(int, rooms[i]), rooms[i], in, n));
}
