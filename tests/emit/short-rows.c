// A row whose width is a power of two runs as one short vector, not two. But
// stores that may collide keep their order.
//
// REQUIRES: avx2
// RUN: %force(widen.v16.x1.overlap.short) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-LABEL: @halve_rows(
// CHECK: load <8 x i8>
// CHECK: br i1
// CHECK: load <8 x i8>
// CHECK-COUNT-2: store <8 x i8>
KERNEL void halve_rows(uint8_t *restrict out, const uint8_t *restrict in,
                       long width) {
  for (long y = 0; in[y * 64]; y++)
    for (long x = 0; x < width; x++)
      out[(y * 64) + x] = in[(y * 64) + x] >> 1;
}

KERNEL void spread_rows(uint8_t *restrict out, const uint8_t *restrict in,
                        long width, long step) {
  for (long y = 0; in[y * 64]; y++)
    for (long x = 0; x < width; x++)
      out[(y * 64) + (x * step)] = in[(y * 64) + x] >> 1;
}

__attribute__((optnone)) void trial(long n) {
  uint8_t *in = ARRAY(uint8_t, 129);
  in[0] = in[64] = 1, in[128] = 0;
  halve_rows(ARRAY(uint8_t, 128), in, n % 32);
  spread_rows(ARRAY(uint8_t, 128), in, n % 32, n / 32 % 3);
}
