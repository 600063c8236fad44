// Small tables of 16-bit and 32-bit elements are read with permutes too. Each
// table ends at its last entry.
//
// REQUIRES: avx2
// RUN: %force(lookup.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(lookup.v16) -march=znver4
// RUN: FileCheck %s --check-prefix=WIDE < %t.remarks
// RUN: %compare-avx512
#include "trial.h"

// CHECK-COUNT-2: with plan {{[^ ]*}}lookup.
// WIDE-COUNT-2: with plan {{[^ ]*}}lookup.

// CHECK-LABEL: @words(
// CHECK: lw.body{{.*}}:
// CHECK-NOT: {{load i16|gather}}
// CHECK: @llvm.x86.avx2.pshuf.b
// CHECK-NOT: {{load i16|gather}}
// CHECK: store <16 x i16>
KERNEL void words(uint16_t *restrict out, const uint8_t *in,
                  const uint16_t table[static 16], long n) {
  for (long i = 0; i < n; i++)
    out[i] = table[in[i] & 15];
}

// CHECK-LABEL: @floats(
// CHECK: lw.body{{.*}}:
// CHECK-NOT: {{load float|gather}}
// CHECK: @llvm.x86.avx2.perm
// CHECK-NOT: {{load float|gather}}
// CHECK: store <16 x float>
KERNEL void floats(float *restrict out, const uint8_t *in,
                   const float table[static 8], long n) {
  for (long i = 0; i < n; i++)
    out[i] = table[in[i] >> 5];
}

void trial(long n) {
  words(ARRAY(uint16_t, n), ARRAY(uint8_t, n), ARRAY(uint16_t, 16), n);
  floats(ARRAY(float, n), ARRAY(uint8_t, n), ARRAY(float, 8), n);
}
