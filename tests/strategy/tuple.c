// Channels that are each a recurrence share a register, in any order of their
// statements and operands.
//
// REQUIRES: avx2
// RUN: %force(tuple.v1.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan tuple.{{.*}}v1.x1.
// CHECK-LABEL: @smooth(
// CHECK: lw.tail{{.*}}:
// CHECK-NEXT: phi <4 x float>
// CHECK-NOT: {{insertelement|extractelement|shufflevector}}
// CHECK: store <4 x float>
KERNEL float smooth(float *out, const float *in, long n) {
  float a = 1, b = 2, c = 3, d = 4;
  for (long i = 0; i < 4 * n; i += 4) {
    c = in[i + 2] + 0.3f * c;
    a = a * 0.1f + in[i];
    d = d * 0.4f + in[i + 3];
    b = in[i + 1] + b * 0.2f;
    out[i + 3] = d, out[i] = a, out[i + 1] = b, out[i + 2] = c;
  }
  return b;
}

// Three members, and a second tuple that is the first one's past.
KERNEL void predict(uint8_t *row, const uint8_t *above, long n) {
  uint8_t left[3] = {1, 2, 3}, corner[3] = {0};
  for (long i = 0; i < n; i++)
#pragma clang loop unroll(full)
    for (int c = 0; c < 3; c++) {
      uint8_t up = above[3 * i + c];
      left[c] = row[3 * i + c] += left[c] > corner[c] ? left[c] : up;
      corner[c] = up;
    }
}

void trial(long n) {
  RESULT(smooth(ARRAY(float, 4 * n), ARRAY(float, 4 * n), n));
  float *both = ARRAY(float, 4 * n + 1);
  RESULT(smooth(both + 1, both, n));
  uint8_t *bytes = ARRAY(uint8_t, 3 * n + 1);
  predict(ARRAY(uint8_t, 3 * n), bytes, n);
  predict(bytes + 1, bytes, n);
}
