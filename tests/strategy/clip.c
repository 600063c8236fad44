// A constant table that only clamps its index is not read at all.
//
// REQUIRES: avx2
// RUN: %force(widen.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

static const int8_t limit[] = {-6, -6, -6, -6, -6, -5, -4, -3, -2, -1, 0,
                               1,  2,  3,  4,  5,  5,  5,  5,  5,  5};
static const int8_t almost[] = {-6, -6, -6, -6, -6, -5, -4, -3, -2, -1, 0,
                                1,  2,  3,  4,  4,  5,  5,  5,  5,  5};

// CHECK: with plan widen.clip.
KERNEL void clipped(int8_t *out, const int8_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (limit + 10)[in[i]];
}

// CHECK: with plan widen.lookup.
KERNEL void looked_up(int8_t *out, const int8_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (almost + 10)[in[i]];
}

// CHECK-LABEL: @clipped(
// CHECK: @llvm.smax.v16i8({{.*}} splat (i8 -6)
// CHECK-NEXT: @llvm.smin.v16i8({{.*}} splat (i8 5)
__attribute__((optnone)) void trial(long n) {
  int8_t *in = ARRAY(int8_t, n);
  for (long i = 0; i < n; i++)
    in[i] %= 11;
  clipped(ARRAY(int8_t, n), in, n);
  looked_up(ARRAY(int8_t, n), in, n);
}
