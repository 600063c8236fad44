// What prepares each row runs first, so that the rows can be tiled. It may not
// if it reaches a row that an earlier iteration works on, or decides
// whether the row is worked on.
//
// REQUIRES: avx2
// RUN: %force(distribute.v8.x2.r3) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

#define PRODUCT(prepare)                                                       \
  for (int i = 0; i < rows; i++) {                                             \
    for (int j = 0; j < n; j++)                                                \
      prepare;                                                                 \
    for (int k = 0; k < depth; k++)                                            \
      for (int j = 0; j < n; j++)                                              \
        c[i * n + j] += a[i * depth + k] * b[k * n + j];                       \
  }

// CHECK-COUNT-2: with plan distribute.interchange.outer.promote.v8.x2.{{.*}}.r3
// CHECK-NOT: with plan
// CHECK-LABEL: @cleared(
// CHECK: @llvm.memset
// CHECK: lw.rows:
KERNEL void cleared(float *c, const float *a, const float *b, int rows,
                    int depth, int n){PRODUCT(c[i * n + j] = 0)}

KERNEL void scaled(float *c, const float *a, const float *b, int rows,
                   int depth, int n){PRODUCT(c[i * n + j] *= 0.3f)}

KERNEL void inherited(float *c, const float *a, const float *b, int rows,
                      int depth,
                      int n){PRODUCT(c[i * n + j] += c[(i - 1) * n + j])}

KERNEL void skipped(float *restrict c, const float *a, const float *b, int rows,
                    int depth, int n) {
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < n; j++) {
      if (c[i * n + j] == 3)
        goto next;
      c[i * n + j] = 0;
    }
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * depth + k] * b[k * n + j];
  next:;
  }
}

void trial(long n) {
  long rows = n % 8, depth = n % 5;
  float *a = ARRAY(float, rows *depth), *b = ARRAY(float, depth *n);
  cleared(ARRAY(float, rows *n), a, b, rows, depth, n);
  scaled(ARRAY(float, rows *n), a, b, rows, depth, n);
  inherited(ARRAY(float, (rows + 1) * n) + n, a, b, rows, depth, n);
  skipped(ARRAY(float, rows *n), a, b, rows, depth, n);
  float *square = ARRAY(float, 9 * n);
  cleared(square, a, square + n, rows, depth, n);
}
