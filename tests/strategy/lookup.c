// A table that fits in a register is read with a byte shuffle.
//
// REQUIRES: avx2
// RUN: %force(lookup.v32.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(lookup.v64) -march=znver4
// RUN: FileCheck %s --check-prefix=WIDE < %t.remarks
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan {{[^ ]*}}lookup.
// WIDE: with plan {{[^ ]*}}lookup.
// CHECK: lw.body{{.*}}:
// CHECK-NOT: {{load i8|gather}}
// CHECK: @llvm.x86.avx2.pshuf.b
// CHECK-NOT: {{load i8|gather}}
// CHECK: store <32 x i8>
KERNEL void low_digits(char *restrict out, const uint8_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = "0123456789abcdef"[in[i] & 15];
}

void trial(long n) { low_digits(ARRAY(char, n), ARRAY(uint8_t, n), n); }
