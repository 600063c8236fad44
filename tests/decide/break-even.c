// A plan that is ahead only on long counts leaves the others to LLVM's code.
//
// REQUIRES: avx2
// RUN: %choose -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: plan {{[^ ]*}}narrowselect.{{.*}}; counts below [[LONG:[0-9]+]] are left to LLVM
// CHECK: plan compress.{{.*}}; counts below {{[1-9][0-9]|100}} are left to LLVM
// CHECK-LABEL: @loudest(
// CHECK: icmp u{{[gl][te]}} i{{32|64}}
// CHECK-DAG: vector.body:
// CHECK-DAG: lw.body{{.*}}:
KERNEL int loudest(const short *samples, int n) {
  int peak = 0, where = -1;
  for (int i = 0; i < n; i++) {
    int level = samples[i] < 0 ? -samples[i] : samples[i];
    if (level >= peak) {
      peak = level;
      where = i;
    }
  }
  return where;
}

KERNEL long keep_positive(int *out, const int *in, long n) {
  long kept = 0;
  for (long i = 0; i < n; i++)
    if (in[i] > 0)
      out[kept++] = in[i];
  return kept;
}

__attribute__((optnone)) void trial(long n) {
  RESULT(loudest(ARRAY(short, n), n));
  RESULT(keep_positive(ARRAY(int, n), ARRAY(int, n), n));
}
