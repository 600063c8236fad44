// Walks through one array that cross in a single place, or that cover one line
// in both directions, leave the outer loop's iterations independent.
//
// REQUIRES: avx2
// RUN: %force(outer.v4.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: crossing-walks.c:[[#@LINE+3]]:{{.*}} with plan outer
KERNEL void gram_row(double *gram, const double *data, long i, long rows,
                     long n) {
  for (long j = i; j < n; j++) {
    double sum = 0;
    for (long k = 0; k < rows; k++)
      sum += data[(k * n) + i] * data[(k * n) + j];
    gram[(i * n) + j] = sum;
    gram[(j * n) + i] = -sum;
  }
}

// CHECK: crossing-walks.c:[[#@LINE+2]]:{{.*}} with plan outer
KERNEL void smooth_columns(unsigned (*cells)[40], long height, long width) {
  for (long x = 0; x < width; x++) {
    for (long y = 1; y < height; y++)
      cells[y][x] += cells[y - 1][x] * 3;
    for (long y = height - 2; y >= 0; y--)
      cells[y][x] ^= cells[y + 1][x] >> 1;
  }
}

__attribute__((optnone)) void trial(long n) {
  long side = 1 + (n % 40), height = 1 + (n % 7);
  gram_row(ARRAY(double, side *side), ARRAY(double, 5 * side), n / 40 % side, 5,
           side);
  smooth_columns((void *)ARRAY(unsigned, 40 * (height + 1)), height,
                 side + (n % 3));
}
