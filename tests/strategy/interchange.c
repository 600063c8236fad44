// A walk down each column becomes a walk along each row, unless that would
// reverse a dependence.
//
// REQUIRES: avx2
// RUN: %force(interchange.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan interchange.v8.x1.
// CHECK-NOT: with plan
KERNEL void down_and_right(int32_t *a, const int32_t *b, long rows,
                           long columns, long stride) {
  // With a stride under the row's length, the guard leaves it to this nest.
  for (long c = 1; c < columns; c++)
    for (long r = 2; r < rows; r++)
      a[r * stride + c] = a[(r - 2) * stride + c - 1] ^ b[r * stride + c];
}

// CHECK: left to LLVM: the store to {{.*}} reach the same element
// CHECK-NOT: with plan
KERNEL void down_and_left(int32_t *a, const int32_t *b, long rows, long columns,
                          long stride) {
  for (long c = 0; c < columns - 1; c++)
    for (long r = 2; r < rows; r++)
      a[r * stride + c] = a[(r - 2) * stride + c + 1] ^ b[r * stride + c];
}

// CHECK-LABEL: @down_and_right(
// CHECK: lw.row:
// CHECK: lw.body{{.*}}:
// CHECK: store <8 x i32>
void trial(long n) {
  long rows = 1 + n % 6;
  for (long stride = n / 2; stride <= n + 1; stride += 1 + n / 2) {
    long size = (rows - 1) * stride + n;
    down_and_right(ARRAY(int32_t, size), ARRAY(int32_t, size), rows, n, stride);
    down_and_left(ARRAY(int32_t, size), ARRAY(int32_t, size), rows, n, stride);
  }
}
