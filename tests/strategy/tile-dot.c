// Where the sums may be regrouped, each pair of rows gets a register that runs
// along them, and one tree makes a vector of the results.
//
// REQUIRES: avx2
// RUN: %force(outer.rowtree.v4.r2) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan outer.rowtree.v4.x1.{{.*}}.r2
// CHECK: with plan outer.{{.*}}rowtree.{{.*}}v4.x1.{{.*}}.r2
// CHECK-LABEL: @distances(
// CHECK: lw.inner{{[0-9]*}}:
// CHECK-COUNT-8: phi <8 x i32>
// CHECK-COUNT-6: load <8 x i32>
// CHECK-NOT: {{load|shufflevector}}
// CHECK: br i1
KERNEL void distances(uint32_t *out, const uint32_t *a, const uint32_t *b,
                      long rows, long columns, long length) {
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < columns; j++) {
      uint32_t sum = 7;
      for (long k = 0; k < length; k++)
        sum += a[i * length + k] ^ b[j * length + k];
      out[i * columns + j] = sum;
    }
}

// Bytes have no masked load, so their last vector overlaps.
KERNEL void scores(int32_t *restrict out, const int8_t *a, const int8_t *b,
                   long rows, long columns, long length) {
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < columns; j++) {
      int32_t sum = 0;
      for (long k = 0; k < length; k++)
        sum += a[i * length + k] * b[j * length + k];
      out[i * columns + j] = sum;
    }
}

void trial(long n) {
  long rows = n % 5, columns = n % 11;
  distances(ARRAY(uint32_t, rows *columns), ARRAY(uint32_t, rows *n),
            ARRAY(uint32_t, columns *n), rows, columns, n);
  scores(ARRAY(int32_t, rows *columns), ARRAY(int8_t, rows *n),
         ARRAY(int8_t, columns *n), rows, columns, n);
}
