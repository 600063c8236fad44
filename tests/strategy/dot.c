// Weighted terms stay narrow, and no lane crosses a block on the way.
//
// REQUIRES: avx2
// RUN: %force(dot.v32.x1) -O3 -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(dot.v16) -O3 -march=x86-64
// RUN: %compare
// RUN: %force(dot.v64.masked) -O3 -march=x86-64-v4 -mprefer-vector-width=512
// RUN: %compare-avx512
#include "trial.h"

static inline int clip(int v, int top) { return v < 0 ? 0 : v > top ? top : v; }

// The taps are tested once. Each load already holds the pairs of half the lanes.
// CHECK-LABEL: @along(
// CHECK: icmp ugt i64 {{.*}}, 127
// CHECK-COUNT-4: @llvm.x86.avx2.pmadd.ub.sw
// CHECK: @llvm.x86.avx2.packuswb
KERNEL void along(uint8_t *out, const uint8_t *in, const int8_t *taps, long n) {
  for (long x = 0; x < n; x++)
    out[x] = clip((taps[0] * in[x] + taps[1] * in[x + 1] + taps[2] * in[x + 2] +
                   taps[3] * in[x + 3] + 32) >>
                      6,
                  255);
}

// CHECK-LABEL: @mix(
// CHECK: @llvm.x86.avx2.pmadd.wd
// CHECK: @llvm.x86.avx2.packusdw
// CHECK: @llvm.umin.v32i16
KERNEL void mix(uint16_t *restrict out, const uint16_t *a, const int16_t *b,
                int weight, int top, long n) {
  for (long x = 0; x < n; x++)
    out[x] =
        clip((int)(16u * a[x] + (unsigned)weight * (b[x] - a[x])) >> 4, top);
}

// LLVM carries this window from one iteration to the next.
// CHECK-LABEL: @window(
// CHECK-NOT: phi <32 x i8>
// CHECK: @llvm.x86.avx2.pmadd.ub.sw
KERNEL void window(int16_t *restrict out, const uint8_t *restrict in, long n) {
  for (long x = 0; x < n; x++)
    out[x] = 20 * in[x + 1] - 5 * in[x] + 21 * in[x + 2];
}

void trial(long n) {
  static const int8_t taps[][4] = {{-4, 60, 12, -4},
                                   {64, 63, 0, 0},
                                   {64, 64, 0, 0},
                                   {-127, 0, 0, 0},
                                   {-128, -128, 0, 1}};
  static const int weights[] = {5, -32751, -32752, 32767, 32768},
                   tops[] = {1023, 65535, 65536, -1};
  uint8_t *bright = ARRAY(uint8_t, n + 3);
  for (long x = 0; x < n + 3; x++)
    bright[x] |= x % 50 < 25 ? 255 : 0;
  for (int k = 0; k < 5; k++) {
    along(ARRAY(uint8_t, n), bright, taps[k], n);
    mix(ARRAY(uint16_t, n), ARRAY(uint16_t, n), ARRAY(int16_t, n), weights[k],
        tops[(n + k) % 4], n);
  }
  window(ARRAY(int16_t, n), bright, n);
}
