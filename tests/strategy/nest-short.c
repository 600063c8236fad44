// Rows that are narrower than a vector go by size class, which is chosen once
// for all of them.
//
// REQUIRES: avx2
// RUN: %force(outer.v16.x1.r2.short) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan outer.v16.x1.overlap.r2{{.*}}.short
// CHECK-NOT: with plan

// CHECK-LABEL: @combine(
// CHECK: lw.short{{.*}}:
// CHECK-DAG: store <4 x i16>
// CHECK-DAG: store <8 x i16>
// CHECK-DAG: store <16 x i16>
KERNEL void combine(uint16_t *out, const uint16_t *weights, const uint16_t *in,
                    long rows, long depth, long n) {
  for (long y = 0; y < rows; y++)
    for (long x = 0; x < n; x++) {
      uint16_t sum = 0;
      for (long k = 0; k < depth; k++)
        sum += (unsigned)weights[(y * depth) + k] * in[(k * n) + x];
      out[(y * n) + x] = sum;
    }
}

__attribute__((optnone)) void trial(long count) {
  long n = count % 37, rows = count % 7, depth = 1 + (count % 5);
  uint16_t *weights = ARRAY(uint16_t, rows *depth),
           *in = ARRAY(uint16_t, (depth + rows) * n);
  combine(ARRAY(uint16_t, rows *n), weights, ARRAY(uint16_t, depth *n), rows,
          depth, n);
  combine(in, weights, in, rows, depth, n);
}
