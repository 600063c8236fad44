// Products and sums that are shifted back down never leave their narrow lanes.
//
// REQUIRES: avx2
// RUN: %force(narrow.v32.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(narrow.v8.ladder) -march=x86-64
// RUN: %compare
// RUN: %force(narrow.v64.masked) -march=x86-64-v4 -mprefer-vector-width=512
// RUN: %compare-avx512
#include "trial.h"

// CHECK-LABEL: @attenuate(
// CHECK: @llvm.x86.avx2.pmul.hr.sw({{.*}} splat (i16 23170)
KERNEL void attenuate(int16_t *restrict out, const int16_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = ((in[i] * 11585) + 8192) >> 14;
}

// CHECK-LABEL: @brighten(
// CHECK: @llvm.x86.avx2.pmulhu.w
KERNEL void brighten(uint16_t *restrict out, const uint8_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (in[i] * 19077) >> 8;
}

// CHECK-LABEL: @merge(
// CHECK: xor <32 x i16>
// CHECK: @llvm.x86.avx2.pmul.hr.sw({{.*}} splat (i16 2048)
KERNEL void merge(int16_t *restrict out, const int16_t *a, const int16_t *b,
                  long n) {
  for (long i = 0; i < n; i++)
    out[i] = (a[i] + b[i] + 16) >> 5;
}

// CHECK-LABEL: @quarter(
// CHECK-COUNT-2: @llvm.x86.avx2.pavg.b
KERNEL void quarter(uint8_t *restrict out, const uint8_t *a, const uint8_t *b,
                    long n) {
  for (long i = 0; i < n; i++)
    out[i] = (((a[i] + b[i] + 1) >> 1) + a[i] + 1) >> 1;
}

void trial(long n) {
  int16_t *a = ARRAY(int16_t, n), *b = ARRAY(int16_t, n);
  for (long i = 0; i < n; i += 5)
    a[i] = b[i] = i % 2 ? INT16_MIN : INT16_MAX;
  attenuate(ARRAY(int16_t, n), a, n);
  merge(ARRAY(int16_t, n), a, b, n);
  brighten(ARRAY(uint16_t, n), ARRAY(uint8_t, n), n);
  quarter(ARRAY(uint8_t, n), ARRAY(uint8_t, n), ARRAY(uint8_t, n), n);
}
