// An int that meets bytes is taken to be as small as they are, after one test.
//
// REQUIRES: avx2
// RUN: %force(widen.v32.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(widen.v8.x2) -march=x86-64
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-3: with plan widen.narrow.presume.v32
// CHECK-COUNT-2: with plan widen.narrow.v32

// CHECK-LABEL: @threshold(
// CHECK: icmp ugt i32 %level, 255
// CHECK: icmp u{{[lg]}}t <32 x i8>
KERNEL void threshold(uint8_t *out, const uint8_t *in, int level, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] > level ? 255 : 0;
}

static int clamp(int v) { return v < 0 ? 0 : v > 255 ? 255 : v; }

// CHECK-LABEL: @brighten(
// CHECK: add <{{.*}} x i16>
KERNEL void brighten(uint8_t *out, const uint8_t *in, int offset, long n) {
  for (long i = 0; i < n; i++)
    out[i] = clamp(in[i] + offset);
}

// CHECK-LABEL: @weigh(
// CHECK: mul <{{.*}} x i16>
KERNEL void weigh(uint8_t *out, const uint8_t *in, int scale, long n) {
  for (long i = 0; i < n; i++)
    out[i] = clamp(((in[i] * scale) + 32) >> 6);
}

// What the source tests or assumes needs no test of ours.
KERNEL void tested(uint8_t *out, const uint8_t *in, unsigned scale, long n) {
  if (scale > 256)
    return;
  for (long i = 0; i < n; i++)
    out[i] = clamp((in[i] * scale) >> 7);
}

// CHECK-LABEL: @assumed(
// CHECK: mul <32 x i16>
KERNEL void assumed(uint16_t *out, const uint16_t *in, long n) {
  for (long i = 0; i < n; i++) {
    int sample = in[i];
    __builtin_assume(sample < 1024);
    out[i] = ((sample * 61) + 77) >> 5;
  }
}

__attribute__((optnone)) void trial(long n) {
  const int edges[] = {-2049, -2048, -129, -128, -1,   0,
                       127,   128,   255,  256,  2047, 2048};
  uint8_t *in = ARRAY(uint8_t, n), *out = ARRAY(uint8_t, 48 * n);
  for (int which = 0; which < 12; which++, out += 4 * n) {
    threshold(out, in, edges[which], n);
    brighten(out + n, in, edges[which], n);
    weigh(out + (2 * n), in, edges[which], n);
    tested(out + (3 * n), in, edges[which], n);
  }
  uint16_t *samples = ARRAY(uint16_t, n);
  for (long i = 0; i < n; i++)
    samples[i] %= 1024;
  assumed(ARRAY(uint16_t, n), samples, n);
}
