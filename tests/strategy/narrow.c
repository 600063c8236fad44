// C widens bytes to int, but 16 bits hold every value here.
//
// REQUIRES: avx2
// RUN: %force(narrow.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{.*}}narrow.v16.x1.
// CHECK: lw.body{{.*}}:
// CHECK-NOT: x i32>
// CHECK: mul {{.*}}<16 x i16>
// CHECK-NOT: x i32>
// CHECK: store <16 x i8>
KERNEL void sharpen(uint8_t *restrict out, const uint8_t *a, const uint8_t *b,
                    uint8_t weight, long n) {
  for (long i = 0; i < n; i++) {
    int sharp = (a[i] * 5 - b[i] * (weight & 7)) >> 2;
    out[i] = sharp < 0 ? 0 : sharp > 255 ? 255 : sharp;
  }
}

void trial(long n) {
  sharpen(ARRAY(uint8_t, n), ARRAY(uint8_t, n), ARRAY(uint8_t, n), 37 * n, n);
}
