// The scalar tail is a loop that LLVM must neither vectorize nor unroll.
//
// REQUIRES: avx2
// RUN: %force(widen.v4.x1.scalartail) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.v4.x1.scalartail:
// CHECK: store <4 x i64>
// CHECK: lw.tail{{.*}}:
// CHECK: store i64
// CHECK-NOT: store
// CHECK: br i1 {{.*}} !llvm.loop ![[TAIL:[0-9]+]]
// CHECK-DAG: ![[DONE:[0-9]+]] = !{!"llvm.loop.isvectorized", i32 1}
// CHECK-DAG: ![[WHOLE:[0-9]+]] = !{!"llvm.loop.unroll.disable"}
// CHECK: ![[TAIL]] = distinct !{{.*}}![[DONE]], ![[WHOLE]]
KERNEL void flip(uint64_t *data, long n) {
  for (long i = 0; i < n; i++)
    data[i] ^= 0x55;
}

void trial(long n) { flip(ARRAY(uint64_t, n), n); }
