// A product in any loop order gets a tile of accumulators: rows are jammed, an
// element that is updated in memory stays in a register, and long rows are
// blocked.
//
// REQUIRES: avx2
// RUN: %force(promote.v8.x2.r3.blocked) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan interchange.outer.promote.v8.x2.{{.*}}.r3.blocked
// CHECK: with plan interchange.outer.promote.v8.x2.{{.*}}.r3.blocked
// CHECK-LABEL: @product(
// CHECK: lw.inner{{.*}}:
// CHECK-COUNT-6: phi <8 x float>
// CHECK-NOT: store
// CHECK-COUNT-6: fadd <8 x float>
// CHECK-NOT: store
// CHECK: lw.inner.end{{.*}}:
// CHECK-COUNT-6: store <8 x float>
KERNEL void product(float *c, const float *a, const float *b, int rows,
                    int depth, int columns) {
  for (int i = 0; i < rows; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < columns; j++)
        c[i * columns + j] += a[i * depth + k] * 0.1f * b[k * columns + j];
}

// Only an element that has changed is stored.
KERNEL void relax(int32_t *c, const int32_t *a, const int32_t *b, long rows,
                  long depth, long columns) {
  for (long k = 0; k < depth; k++)
    for (long i = 0; i < rows; i++)
      for (long j = 0; j < columns; j++)
        if ((a[i * depth + k] ^ b[k * columns + j]) < c[i * columns + j])
          c[i * columns + j] = a[i * depth + k] ^ b[k * columns + j];
}

void trial(long n) {
  long rows = n % 8, depth = n % 64 == 1 ? 300 : n % 5,
       columns = n < 2000 ? n : 9;
  product(ARRAY(float, rows *columns), ARRAY(float, rows *depth),
          ARRAY(float, depth *columns), rows, depth, columns);
  relax(ARRAY(int32_t, rows *columns), ARRAY(int32_t, rows *depth),
        ARRAY(int32_t, depth *columns), rows, depth, columns);
  // Floyd and Warshall's order is the only right one.
  long side = n % 24;
  int32_t *paths = ARRAY(int32_t, side *side);
  relax(paths, paths, paths, side, side, side);

  int32_t *lowest = ARRAY(int32_t, rows *columns);
  for (long i = 0; i < rows * columns; i++)
    lowest[i] = INT32_MIN;
  make_read_only(lowest);
  relax(lowest, ARRAY(int32_t, rows *depth), ARRAY(int32_t, depth *columns),
        rows, depth, columns);
}
