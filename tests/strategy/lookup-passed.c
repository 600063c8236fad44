// A table that the caller passes may be shorter than its index allows, and the
// loop's stores may reach it.
//
// REQUIRES: avx2
// RUN: %force(lookup.v32.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(lookup.v16.ladder) -march=x86-64-v2
// RUN: %compare
// RUN: %force(lookup.v64) -march=x86-64-v4 -mprefer-vector-width=512
// RUN: %compare-avx512
#include "trial.h"

// CHECK-LABEL: @paint(
// CHECK: icmp ugt i64 {{.*}}, 4080
// CHECK: asm "vmovups
// CHECK: @llvm.x86.avx2.pshuf.b
KERNEL void paint(uint8_t *out, const uint8_t *in, const uint8_t *palette,
                  long n) {
  for (long i = 0; i < n; i++)
    out[i] = palette[in[i] >> 4];
}

// CHECK-LABEL: @translate(
// CHECK-COUNT-16: asm "vbroadcastf128
KERNEL void translate(uint8_t *out, const uint8_t *in, const uint8_t *table,
                      long n) {
  for (long i = 0; i < n; i++)
    out[i] = table[in[i]];
}

uint8_t gamma_curve[200];

// No index past its end has a meaning, whatever its type allows.
// CHECK-LABEL: @correct(
// CHECK-NOT: asm
// CHECK-COUNT-13: @llvm.x86.avx2.pshuf.b
KERNEL void correct(uint8_t *restrict out, const int *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = gamma_curve[in[i]];
}

__attribute__((optnone)) void trial(long n) {
  uint8_t *keys = ARRAY(uint8_t, n), *table = ARRAY(uint8_t, n + 256);
  translate(ARRAY(uint8_t, n), keys, table, n);
  translate(table + 200, keys, table, n);
  paint(table + 3, keys, table, n);
  int *places = ARRAY(int, n);
  for (long i = 0; i < n; i++) {
    places[i] = keys[i] % 200;
    gamma_curve[i % 200] = keys[i];
    keys[i] %= 48;
  }
  paint(ARRAY(uint8_t, n), keys, ARRAY(uint8_t, 3), n);
  correct(ARRAY(uint8_t, n), places, n);
}
