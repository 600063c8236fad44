// On NEON, records of up to four fields use the structured loads and stores.
//
// RUN: %force(interleave.v16.x1) --target=aarch64-linux-gnu -mcpu=neoverse-n1 -ffreestanding
// RUN: %check
// RUN: llc %t.ll -o - | FileCheck %s --check-prefix=ASM
// RUN: %if qemu-aarch64 %{ %compare-aarch64 %}
#include "trial.h"

// CHECK: with plan interleave.v16.x1.
// ASM: ld3 { v{{[0-9]+}}.16b
// ASM: st2 { v{{[0-9]+}}.16b
KERNEL void mix(uint8_t *restrict out, const uint8_t *in, long n) {
  for (long i = 0; i < n; i++) {
    out[2 * i] = in[3 * i] + in[3 * i + 1];
    out[2 * i + 1] = in[3 * i] ^ in[3 * i + 2];
  }
}

void trial(long n) { mix(ARRAY(uint8_t, 2 * n), ARRAY(uint8_t, 3 * n), n); }
