// Lanes leave the inner loop at different times. One that has left loads,
// stores and divides no more, and keeps what it had.
//
// REQUIRES: avx2
// RUN: %force(outer.v8.x2) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(outer.v16.x1.masked) -march=znver4
// RUN: %compare-avx512
#include "trial.h"

// CHECK-COUNT-3: with plan outer.v8.x2.
// CHECK-LABEL: @escape(
// The point is loaded in front of the loop, and the steps need no blend.
// CHECK: load <8 x float>
// CHECK: lw.inner{{.*}}:
// CHECK-NOT: {{load|select <8 x i1> %[^,]*, <8 x i32>}}
// CHECK: @llvm.vector.reduce.or.v8i1
KERNEL void escape(int32_t *restrict steps, const float *start, int limit,
                   int n) {
  for (int i = 0; i < n; i++) {
    float x = 0;
    int count = 0;
    for (; count < limit && x * x <= 4; count++)
      x = x * x + start[i] * 0.01f;
    steps[i] = count;
  }
}

KERNEL void divisors(uint32_t *restrict out, const uint32_t *x,
                     const uint32_t *y, long n) {
  for (long i = 0; i < n; i++) {
    uint32_t a = x[i], b = y[i] & 0xFF;
    while (b != 0) {
      uint32_t rest = a % b;
      a = b, b = rest;
    }
    out[i] = a;
  }
}

KERNEL void fill_columns(int32_t *restrict grid, const int32_t *depth, long n,
                         long rows) {
  for (long c = 0; c < n; c++)
    for (long r = 0; r < rows; r++) {
      if (r >= (depth[c] & 7))
        break;
      grid[r * n + c] += c;
    }
}

void trial(long n) {
  escape(ARRAY(int32_t, n), ARRAY(float, n), n % 23, n);
  divisors(ARRAY(uint32_t, n), ARRAY(uint32_t, n), ARRAY(uint32_t, n), n);
  fill_columns(ARRAY(int32_t, n * 5), ARRAY(int32_t, n), n, 5);
}
