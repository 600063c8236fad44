// Where indices collide, the last store wins and no update is lost.
//
// REQUIRES: avx2
// RUN: %force(v16.x1) -march=znver5
// RUN: %check
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan widen.{{.*}}v16.x1.
// CHECK-LABEL: @place(
// CHECK: load <16 x i32>
KERNEL void place(uint32_t *restrict table, const uint32_t *in, long n) {
  for (long i = 0; i < n; i++)
    table[in[i] % 8] = in[i];
}

KERNEL void histogram(uint32_t *restrict counts, const uint32_t *in, long n) {
  for (long i = 0; i < n; i++)
    counts[in[i] % 8]++;
}

void trial(long n) {
  place(ARRAY(uint32_t, 8), ARRAY(uint32_t, n), n);
  histogram(ARRAY(uint32_t, 8), ARRAY(uint32_t, n), n);
}
