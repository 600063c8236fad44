// Records whose fields get the same operation stay as they lie in memory. Only
// the factors are arranged, in front of the loop.
//
// REQUIRES: avx2
// RUN: %force(pack.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan pack.v8.x1.
// CHECK: lw.body{{.*}}:
// CHECK-NOT: shufflevector
// CHECK-COUNT-3: fmul <8 x float>
// CHECK-NOT: shufflevector
// CHECK: br i1 {{.*}} !llvm.loop
KERNEL void tint(float *pixels, float r, float g, float b, long n) {
  for (long i = 0; i < n; i++) {
    pixels[3 * i] *= r;
    pixels[3 * i + 1] *= g;
    pixels[3 * i + 2] *= b;
  }
}

void trial(long n) { tint(ARRAY(float, 3 * n), 2, 3, 5, n); }
