// Two floats become a pair of words with a shift and a blend, in their own lane.
//
// REQUIRES: avx2
// RUN: %force(interleave.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: lw.body{{.*}}:
// CHECK: shl <8 x i32> {{.*}}, splat (i32 16)
// CHECK: bswap.v16i16
// CHECK: store <16 x i16>
KERNEL void weave(uint16_t *out, const float *left, const float *right,
                  long n) {
  for (long i = 0; i < n; i++) {
    out[2 * i] = __builtin_bswap16((int16_t)(left[i] * -9));
    out[2 * i + 1] = __builtin_bswap16((uint16_t)(right[i] + 50000));
  }
}

void trial(long n) {
  weave(ARRAY(uint16_t, 2 * n), ARRAY(float, n), ARRAY(float, n), n);
}
