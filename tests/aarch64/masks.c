// SVE masks accesses of any size if its length is known, and otherwise those of
// 128 bits. The one lane of the repeated last iteration must not crash LLVM.
//
// REQUIRES: qemu-aarch64
// RUN: %force(widen.v8.x1.masked) %sve
// RUN: llc %t.ll -o - | FileCheck %s
// RUN: %compare-aarch64
// RUN: %force(widen.v8.x1.masked) %sve256
// RUN: llc %t.ll -o - | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: %compare-aarch64
// RUN: %force(widen.v16.x1.masked.last) %sve512
// RUN: llc %t.ll -o - | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: %compare-aarch64
#include "trial.h"

// CHECK-LABEL: copy_marked:
// CHECK: %lw.body
// CHECK-NOT: cond.
// CHECK: ld1w { z{{[0-9]+}}.s }, p
// CHECK-NOT: cond.
// CHECK: st1w { z{{[0-9]+}}.s }, p
// CHECK: .Lfunc_end0:
KERNEL void copy_marked(const int *in, const int8_t *marks, long n) {
  int *out = FRESH_ARRAY(int, n);
  for (long i = 0; i < n; i++)
    if (marks[i] > 0)
      out[i] = in[i];
}

// WIDE-LABEL: gather:
// WIDE: %lw.body
// WIDE: ld1w { z{{[0-9]+}}.s }, p{{[0-9]+}}/z, [x{{[0-9]+}}, z
KERNEL void gather(const int *table, const int *at, long n) {
  int *out = FRESH_ARRAY(int, n);
  for (long i = 0; i < n; i++)
    out[i] = table[at[i] >> 22];
}

// Nor must the extension of gathered bytes.
KERNEL void gather_bytes(const uint8_t *table, const uint8_t *at, long n) {
  uint64_t *out = FRESH_ARRAY(uint64_t, n);
  for (long i = 0; i < n; i++)
    out[i] = table[at[i]] * 3;
}

void trial(long n) {
  copy_marked(ARRAY(int, n), ARRAY(int8_t, n), n);
  gather(ARRAY(int, 1024) + 512, ARRAY(int, n), n);
  gather_bytes(ARRAY(uint8_t, 256), ARRAY(uint8_t, n), n);
}
