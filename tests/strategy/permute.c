// A constant table that reaches each element once sends no two iterations to
// one place, and the row moves whole.
//
// REQUIRES: avx2
// RUN: %force(widen.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

static const uint8_t scan[] = {0, 4, 1, 2,  5,  8,  12, 9,
                               6, 3, 7, 10, 13, 14, 11, 15};
static const uint8_t twice[] = {0, 4, 1, 2,  5,  8,  12, 9,
                                6, 3, 7, 10, 13, 14, 11, 4};

// CHECK: with plan widen.permute.
KERNEL void reorder(int16_t *out, int16_t *block) {
#pragma clang loop unroll(disable)
  for (int n = 0; n < 16; n++) {
    out[n] = block[scan[n]];
    block[scan[n]] *= 3;
  }
}

// CHECK: may reach the same element
KERNEL void collide(int16_t *block) {
#pragma clang loop unroll(disable)
  for (int n = 0; n < 16; n++)
    block[twice[n]] = block[twice[n]] / 2 + n;
}

// CHECK-LABEL: @reorder(
// CHECK: shufflevector <16 x i16> {{.*}} <i32 0, i32 4, i32 1, i32 2, i32 5,
// CHECK: shufflevector <16 x i16> {{.*}} <i32 0, i32 2, i32 3, i32 9, i32 1,
// CHECK-NEXT: store <16 x i16>
void trial(long n) {
  reorder(ARRAY(int16_t, 16), ARRAY(int16_t, 16));
  int16_t *both = ARRAY(int16_t, 48);
  reorder(both + n % 33, both + 16);
  collide(both);
}
