// The lanes of a product run along its output, though one input is transposed.
// Where rows are whole pages apart, a tile goes down only eight at a time.
//
// REQUIRES: avx2
// RUN: %choose -march=znver3
// RUN: %check --implicit-check-not=extractelement
// RUN: %compare
#include "trial.h"

// CHECK: with plan interchange.outer.promote.{{.*}}blocked
// CHECK: and i64 {{.*}}, 4095
// CHECK: select i1 {{.*}}, i64 8, i64
KERNEL void multiply(float *c, const float *a, const float *b, long rows,
                     long columns, long depth, long pitch) {
  for (long i = 0; i < rows; i++)
    for (long k = 0; k < depth; k++)
      for (long j = 0; j < columns; j++)
        c[i * pitch + j] += a[k * rows + i] * b[k * pitch + j];
}

__attribute__((optnone)) void trial(long n) {
  enum { ROWS = 7, DEPTH = 19 };
  for (long pitch = 1023; pitch <= 1024 && n <= pitch; pitch++)
    multiply(ARRAY(float, ROWS *pitch), ARRAY(float, ROWS *DEPTH),
             ARRAY(float, DEPTH *pitch), ROWS, n, DEPTH, pitch);
}
