// A byte that scalar code leaves alone is not stored to, even with its old
// value: another thread may own it. Read-only pages catch such a store.
//
// REQUIRES: avx2
// RUN: %force(v8.x1.scalartail) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(v8.x1.ladder) -march=znver3
// RUN: %compare
#include "trial.h"

// Masked stores are slow on this CPU. The one plain store is reached only when
// every lane of the mask is set.
// CHECK: with plan widen.v8.x1.
// CHECK-LABEL: @clamp(
// CHECK-NOT: store <
// CHECK: [[MASK:%.+]] = fcmp ogt <8 x float>
// CHECK-NEXT: [[BITS:%.+]] = bitcast <8 x i1> [[MASK]] to i8
// CHECK-NEXT: [[CLEAR:%.+]] = xor i8 [[BITS]], -1
// CHECK-NEXT: [[FULL:%.+]] = icmp eq i8 [[CLEAR]], 0
// CHECK-NEXT: br i1 [[FULL]], label %lw.full, label %lw.notfull
// CHECK-NOT: store <
// CHECK: lw.full: ; preds = %lw.body{{$}}
// CHECK-NEXT: store <8 x float>
// CHECK-NOT: store <
// CHECK: @llvm.masked.store.v8f32{{.*}} <8 x i1> [[MASK]])
// CHECK-NOT: store <
// CHECK-LABEL: @trial(
KERNEL void clamp(float *data, float most, long n) {
  for (long i = 0; i < n; i++)
    if (data[i] > most)
      data[i] = most;
}

void trial(long n) {
  float *data = ARRAY(float, n);
  clamp(data, 3, n);
  clamp(data, -14, n); // Most masks are full, and some lack one lane.
  make_read_only(data);
  clamp(data, 3, n);
}
