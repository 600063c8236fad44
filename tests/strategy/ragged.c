// Rows on one side of a diagonal share a tile for the columns that all of them
// have, and run their others alone.
//
// REQUIRES: avx2
// RUN: %force(ragged.v4.x2.r3) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(ragged.v8.x1.masked) -march=znver3
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %check --check-prefix=CHOSEN
// RUN: %compare
#include "trial.h"

// CHECK: with plan distribute.ragged.interchange.outer.promote.v4.x2
// CHECK: with plan ragged.outer.v4.x2
// CHECK-NOT: with plan {{[^ ]*}}ragged
// CHOSEN-COUNT-2: with plan {{[^ ]*}}ragged

// CHECK-LABEL: @update_lower(
// CHECK: lw.span{{.*}}:
// CHECK-COUNT-6: fadd <4 x float>
KERNEL void update_lower(float *c, const float *a, long depth, long n) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j <= i; j++)
      c[(i * n) + j] *= 0.3F;
    for (long k = 0; k < depth; k++)
      for (long j = 0; j <= i; j++)
        c[(i * n) + j] += a[(k * n) + i] * a[(k * n) + j] * 0.7F;
  }
}

// The last rows have no column left.
KERNEL void distances_above(unsigned *out, const unsigned *points, long rows,
                            long depth, long n) {
  for (long i = 0; i < rows; i++)
    for (long j = i + 1; j < n; j++) {
      unsigned sum = j;
      for (long k = 0; k < depth; k++)
        sum = (sum * 3) + (points[(k * n) + i] ^ points[(k * n) + j]);
      out[(i * n) + j] = sum;
    }
}

// A row needs the one above, one column to the right.
KERNEL void slanted(unsigned *c, const unsigned *weights, long n) {
  for (long i = 1; i < n; i++)
    for (long j = i; j < n - 1; j++)
      c[(i * n) + j] += c[((i - 1) * n) + j + 1] * weights[j];
}

__attribute__((optnone)) void trial(long count) {
  long n = count % 47, depth = 1 + (count % 6), rows = n + (count % 3);
  float *c = ARRAY(float, n *(n + depth));
  update_lower(ARRAY(float, n *n), ARRAY(float, depth *n), depth, n);
  update_lower(c, c + n, depth, n);
  distances_above(ARRAY(unsigned, n > 0 ? (n - 1) * n : 0),
                  ARRAY(unsigned, depth *n), rows, depth, n);
  slanted(ARRAY(unsigned, n *n), ARRAY(unsigned, n), n);
}
