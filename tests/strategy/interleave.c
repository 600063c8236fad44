// Strided accesses move as whole vectors through shuffles, in either direction.
//
// REQUIRES: avx2
// RUN: %force(interleave.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan interleave.v16.x1.
// CHECK: with plan interleave.v16.x1.

// CHECK-LABEL: @split(
// CHECK: lw.body{{.*}}:
// CHECK-NOT: {{load i8|gather}}
// CHECK: shufflevector
// CHECK-COUNT-2: store <16 x i8>
KERNEL void split(uint8_t *restrict red, uint8_t *restrict blue,
                  const uint8_t *rgb, long n) {
  for (long i = 0; i < n; i++) {
    red[i] = rgb[3 * i];
    blue[i] = rgb[3 * i + 2];
  }
}

// CHECK-LABEL: @join_backwards(
// CHECK: lw.body{{.*}}:
// CHECK-NOT: {{store i16|scatter}}
// CHECK: shufflevector
// CHECK: store <{{8|16}} x i16>
KERNEL void join_backwards(int16_t *restrict out, const int16_t *left,
                           const int16_t *right, long n) {
  for (long i = n - 1; i >= 0; i--) {
    out[2 * i] = left[i];
    out[2 * i + 1] = right[i];
  }
}

void trial(long n) {
  split(ARRAY(uint8_t, n), ARRAY(uint8_t, n), ARRAY(uint8_t, 3 * n), n);
  join_backwards(ARRAY(int16_t, 2 * n), ARRAY(int16_t, n), ARRAY(int16_t, n),
                 n);
}
