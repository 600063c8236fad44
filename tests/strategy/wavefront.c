// Where each element needs the one before it and some in the row above, the
// rows run in lanes, each a few iterations behind the last. Floats keep their
// bits.
//
// REQUIRES: avx2
// RUN: %force(wavefront.v4.x2) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(wavefront.v8.x1.ladder) -march=znver3
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %check --check-prefix=CHOSEN
// RUN: %compare
#include "trial.h"

// CHOSEN: wavefront.c:[[#@LINE+3]]:{{.*}} with plan wavefront.
// CHECK: wavefront.c:[[#@LINE+2]]:{{.*}} with plan wavefront.
KERNEL void relax(double *u, long rows, long n) {
  for (long i = 1; i < rows - 1; i++)
    for (long j = 1; j < n - 1; j++)
      u[(i * n) + j] = (u[(i * n) + j - 1] + u[((i - 1) * n) + j + 1] +
                        u[((i + 1) * n) + j] + u[(i * n) + j + 1]) /
                       4.1;
}

// CHECK: wavefront.c:[[#@LINE+3]]:{{.*}} with plan wavefront.
KERNEL void warp(float *table, float *ends, const uint8_t *x, const uint8_t *y,
                 long rows, long n) {
  for (long i = 1; i < rows; i++) {
    float last = table[i * n] = i;
    for (long j = 1; j < n; j++) {
      float above = table[((i - 1) * n) + j],
            across = table[((i - 1) * n) + j - 1];
      last = above < last ? above : last;
      last = (across < last ? across : last) + (x[i] ^ y[j]);
      table[(i * n) + j] = last;
    }
    ends[i] = last;
  }
}

// A row starts from the end of the one above, which fails a guard.
// CHECK: wavefront.c:[[#@LINE+2]]:{{.*}} with plan wavefront.
KERNEL void wrapped(unsigned *a, long rows, long n) {
  for (long i = 1; i < rows; i++) {
    unsigned last = a[(i * n) - 1];
    for (long j = 0; j < n; j++)
      a[(i * n) + j] = last = (last * 3) + a[((i - 1) * n) + j];
  }
}

// No lag is enough.
// CHECK-NOT: with plan
KERNEL void mirrored(unsigned (*a)[40], long rows) {
  for (long i = 1; i < rows; i++)
    for (long j = 1; j < 40; j++)
      a[i][j] = (a[i][j - 1] * 3) + a[i - 1][39 - j];
}

// Scalar code is as fast as moving the elements.
KERNEL void count_paths(unsigned (*a)[40], long rows) {
  for (long i = 1; i < rows; i++)
    for (long j = 1; j < 40; j++)
      a[i][j] = a[i][j - 1] + a[i - 1][j];
}

// CHECK-LABEL: @relax(
// CHECK: lw.wave.start{{.*}}:
// CHECK-COUNT-2: fdiv <4 x double>
// CHECK: lw.wave.end{{.*}}:
__attribute__((optnone)) void trial(long count) {
  long rows = count % 23, n = 1 + ((count * 3) % 71);
  relax(ARRAY(double, rows *n), rows, n);
  float *table = ARRAY(float, rows *n);
  uint8_t *x = ARRAY(uint8_t, rows), *y = ARRAY(uint8_t, n);
  warp(table, ARRAY(float, rows), x, y, rows, n);
  warp(table, table, x, y, rows, n);
  wrapped(ARRAY(unsigned, rows *n), rows, n);
  count_paths((void *)ARRAY(unsigned, rows * 40), rows);
  mirrored((void *)ARRAY(unsigned, rows * 40), rows);
}
