// One user needs only the low byte of the product, but another needs all of it.
//
// REQUIRES: avx2
// RUN: %force(widen.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.{{.*}}v16.x1.
// CHECK: lw.body{{.*}}:
// CHECK: mul {{.*}}<16 x i32>
KERNEL void product(uint8_t *restrict low, uint8_t *restrict high,
                    const uint8_t *a, const uint8_t *b, long n) {
  for (long i = 0; i < n; i++) {
    uint32_t all = (a[i] + 70000) * b[i];
    low[i] = all;
    high[i] = all >> 11;
  }
}

void trial(long n) {
  product(ARRAY(uint8_t, n), ARRAY(uint8_t, n), ARRAY(uint8_t, n),
          ARRAY(uint8_t, n), n);
}
