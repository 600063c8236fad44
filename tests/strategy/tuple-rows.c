// Rows of a few pixels that lie a stride apart share a register, and their sum
// is folded only after the loop.
//
// REQUIRES: avx2
// RUN: %force(tuple.v4.x1) -march=znver3 -O3
// RUN: %check
// RUN: %compare
// RUN: %force(tuple.v4.ladder) -march=znver3 -O3
// RUN: %compare
// RUN: %force(pack.v4.x1.overlap) -march=znver3 -O3
// RUN: %compare
// RUN: %force(tuple.v2.x2) -march=x86-64 -O3
// RUN: %compare
#include "trial.h"

// CHECK-LABEL: define {{.*}} @blend(
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-4: load <4 x i8>
// CHECK: mul {{.*}}<16 x i16>
// CHECK-COUNT-4: store <4 x i8>
KERNEL void blend(uint8_t *out, long stride, const uint8_t *in,
                  const uint8_t *shares, int height) {
  for (int y = 0; y < height; y++, out += stride, in += stride, shares += 4)
    for (int x = 0; x < 4; x++)
      out[x] = (out[x] * (256 - shares[x]) + in[x] * shares[x]) >> 8;
}

// CHECK-LABEL: define {{.*}} @distance(
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-8: load <8 x i8>
// CHECK: psad.bw(<32 x i8>
// CHECK-NOT: vector.reduce
// CHECK: br i1
KERNEL int distance(const uint8_t *a, long stride, const uint8_t *b,
                    int height) {
  int total = 7;
  for (int y = 0; y < height; y++, a += stride, b += 2 * stride)
    for (int x = 0; x < 8; x++)
      total += __builtin_abs(a[x] - b[x]);
  return total;
}

// CHECK-LABEL: define {{.*}} @roughness(
// CHECK: lw.body{{.*}}:
// CHECK: pmadd.wd(<16 x i16>
KERNEL unsigned roughness(const uint8_t *a, long stride, int height) {
  unsigned total = 0;
  for (int y = 0; y < height; y++, a += stride)
    for (int x = 0; x < 4; x++)
      total += (a[x + 1] - a[x]) * (a[x + 1] - a[x]);
  return total;
}

// CHECK-LABEL: define {{.*}} @peak(
// CHECK: lw.body{{.*}}:
// CHECK: smax.v16i16
KERNEL int16_t peak(const int16_t *a, long stride, int height) {
  int16_t most = -3;
  for (int y = 0; y < height; y++, a += stride)
    for (int x = 0; x < 4; x++)
      most = __builtin_elementwise_max(most, a[x]);
  return most;
}

__attribute__((optnone)) void trial(long n) {
  int height = n % 23 + 1;
  for (long stride = -9 + n % 5; stride <= 9; stride += 5) {
    long span = (height - 1) * __builtin_labs(stride);
    long first = stride < 0 ? span : 0;
    uint8_t *shares = ARRAY(uint8_t, 4 * height);
    uint8_t *x = ARRAY(uint8_t, span + 8) + first;
    uint8_t *y = ARRAY(uint8_t, 2 * span + 8) + 2 * first;
    RESULT(distance(x, stride, y, height));
    RESULT(roughness(x + 3, stride, height));
    RESULT(peak(ARRAY(int16_t, span + 4) + first, stride, height));
    blend(x + 4, stride, y, shares, height);
    blend(x + 1, stride, x, shares, height);

    // The arrays share one byte, or just none.
    uint8_t *both = ARRAY(uint8_t, 2 * span + 8) + first;
    for (long apart = span + 3; apart <= span + 4; apart++) {
      blend(both + apart, stride, both, shares, height);
      blend(both, stride, both + apart, shares, height);
    }
  }
}
