// The rows of a tile share their loads in a masked tail too.
//
// REQUIRES: avx2
// RUN: %force(jam.v16.x1.masked.r4.blocked) -march=znver4
// RUN: %check
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan jam.v16.x1.masked.r4.blocked
// The weights are read once, and not again after the first row's store.
// CHECK: call void @llvm.masked.store
// CHECK: call {{.*}}@llvm.masked.load
// CHECK-NOT: @llvm.masked.load
// CHECK: call void @llvm.masked.store
// That no store reaches them holds only inside the nest.
// CHECK-NOT: invariant.load
// CHECK-NOT: = { memory(none) }
KERNEL void weigh(float *out, const float *in, const float *weights,
                  long height, long width) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      out[y * width + x] = in[y * width + x] * weights[x];
}

__attribute__((optnone)) void trial(long n) {
  for (long height = 3; height < 10; height += 3)
    weigh(ARRAY(float, height *n), ARRAY(float, height *n), ARRAY(float, n),
          height, n);
}
