// A masked-off lane in a page that is not present takes the CPU some 200 ns. So
// a tail moves back from the end of a page, and an empty mask goes to the stack.
//
// REQUIRES: avx2
// RUN: %force(v8.x1.masked) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(v8.x1.ladder) -march=znver3
// RUN: %check --check-prefix=RUNG --implicit-check-not=masked.store.v2
// RUN: %compare
// RUN: %force(expand.v8.x1) -march=znver3
// RUN: %check --check-prefix=EXPAND
// RUN: %compare
#include "trial.h"

// A rung of two lanes would be padded to four.
// RUNG: @llvm.masked.store.v4i32
// RUNG: @llvm.masked.store.v1i32

// CHECK-LABEL: @triple(
// CHECK: icmp u{{[lg][te]}} i64 %{{.*}}, 409{{[56]}}
// CHECK: lw.page.end{{.*}}:
// CHECK: @llvm.masked.store
KERNEL void triple(unsigned *restrict out, const unsigned *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] * 3;
}

// CHECK-LABEL: @mark(
// CHECK: [[SPARE:%.*]] = alloca
// CHECK: [[WHERE:%.*]] = select i1 %{{.*}}, {{.*}}[[SPARE]]
// CHECK: @llvm.masked.store.v8i32.p0({{.*}} [[WHERE]],
KERNEL void mark(int *restrict flags, const int *in, int limit, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] > limit)
      flags[i] = 1;
}

// EXPAND-LABEL: @unpack(
// EXPAND: [[ZEROS:%.*]] = alloca
// EXPAND: [[FROM:%.*]] = select i1 %{{.*}}, {{.*}}[[ZEROS]]
// EXPAND: @llvm.masked.load.v8i32.p0({{.*}} [[FROM]],
KERNEL void unpack(int *restrict out, const int *present, const int *values,
                   long n) {
  for (long i = 0, next = 0; i < n; i++)
    out[i] = present[i] > 0 ? values[next++] : 0;
}

void trial(long n) {
  unpack(ARRAY(int, n), ARRAY(int, n), ARRAY(int, n), n);
  triple(ARRAY(unsigned, n), ARRAY(unsigned, n), n);
  mark(ARRAY(int, n), ARRAY(int, n), 0, n);
  mark(NULL, ARRAY(int, n), INT32_MAX, n);
}
