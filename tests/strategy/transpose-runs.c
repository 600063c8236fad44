// A filter across a vertical edge loads a run from each row, and transposes.
//
// REQUIRES: avx2
// RUN: %force(transpose.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan transpose.

// CHECK-LABEL: @blur(
// CHECK-COUNT-8: load <4 x i8>
// CHECK-COUNT-8: store <2 x i8>
KERNEL void blur(uint8_t *edge, long stride, long n) {
  for (long y = 0; y < n; y++, edge += stride) {
    int far = edge[-2], near = edge[-1], next = edge[0], last = edge[1];
    edge[-1] = (far + 2 * near + next) >> 2;
    edge[0] = (near + 2 * next + last) >> 2;
  }
}

// A row that is left alone is not stored to.
// CHECK-LABEL: @soften(
// CHECK: select i1 {{.*}}, ptr
// CHECK: store <2 x i16>
KERNEL void soften(int16_t *edge, long stride, long n, int limit) {
  for (long y = 0; y < n; y++, edge += stride) {
    int step = (edge[0] - edge[-1]) * 3 + edge[-2] - edge[1];
    if (step < limit) {
      edge[-1] += step >> 3;
      edge[0] -= step >> 3;
    }
  }
}

void trial(long n) {
  // Under 4, the rows overlap.
  long stride = n % 9, length = n * stride + 4;
  blur(ARRAY(uint8_t, length) + 2, stride, n);
  blur(ARRAY(uint8_t, length) + length - 2, -stride, n);
  soften(ARRAY(int16_t, length) + 2, stride, n, 0);
  int16_t *fixed = ARRAY(int16_t, length);
  make_read_only(fixed);
  soften(fixed + 2, stride, n, INT32_MIN);
}
