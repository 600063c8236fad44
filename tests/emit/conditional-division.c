// The pitch of a row is a quotient that only a store needs. If nothing is
// stored, the divisor may be zero.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.
// CHECK: @llvm.masked.store.v8i32
KERNEL void stamp(int *restrict out, const int *restrict marks, size_t size,
                  size_t parts, size_t rows, size_t n) {
  for (size_t row = 0; row < rows; row++)
    for (size_t i = 0; i < n; i++)
      if (marks[i])
        out[row * (size / parts) + i] = marks[i];
}

void trial(long n) {
  int *marks = ARRAY(int, n);
  stamp(ARRAY(int, 2 * n), marks, 3 * n, 3, 2, n);
  stamp(ARRAY(int, 0), __builtin_memset(marks, 0, n * sizeof(int)), n, 0, 2, n);
}
