// One tbl reads up to four registers, and four of those a table for every byte.
//
// REQUIRES: qemu-aarch64
// RUN: %force(lookup.v16.ladder) %sve
// RUN: llc %t.ll -o - | FileCheck %s
// RUN: %compare-aarch64
// RUN: %force(lookup.v32.x1) %sve256
// RUN: %compare-aarch64
#include "trial.h"

uint8_t table[256];

// CHECK-LABEL: encode:
// CHECK: %lw.body
// CHECK: tbl v{{[0-9]+}}.16b, { {{(v[0-9]+.16b, ){3}v[0-9]+.16b}} }
KERNEL void encode(uint8_t *restrict out, const uint8_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = table[in[i] & 63];
}

// CHECK-LABEL: translate:
// CHECK: %lw.body
// CHECK-COUNT-4: tbl v{{[0-9]+}}.16b, { {{(v[0-9]+.16b, ){3}v[0-9]+.16b}} }
KERNEL void translate(uint8_t *restrict out, const uint8_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = table[in[i]];
}

// CHECK-LABEL: uneven:
// CHECK: %lw.body
// CHECK: tbl v{{[0-9]+}}.16b, { {{(v[0-9]+.16b, ){2}v[0-9]+.16b}} }
KERNEL void uneven(uint8_t *restrict out, const uint8_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = table[in[i] % 37];
}

void trial(long n) {
  __builtin_memcpy(table, ARRAY(uint8_t, 256), 256);
  encode(ARRAY(uint8_t, n), ARRAY(uint8_t, n), n);
  translate(ARRAY(uint8_t, n), ARRAY(uint8_t, n), n);
  uneven(ARRAY(uint8_t, n), ARRAY(uint8_t, n), n);
}
