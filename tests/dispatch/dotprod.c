// On AArch64, a copy has the dot-product instructions.
//
// REQUIRES: qemu-aarch64
// RUN: env LANEWISE_OPTIONS=strict,dispatch %choose %neon
// RUN: %compare-aarch64
// RUN: qemu-aarch64 -cpu cortex-a53 %t.ll.vector | diff %t.ll.expected -
// RUN: qemu-aarch64 -cpu max -d in_asm %t.ll.vector 2>&1 | grep 'IN: dot.dotprod'
// RUN: llc %t.ll -o - | FileCheck %s
#include "trial.h"

// CHECK-LABEL: {{^}}dot:
// CHECK-NOT: sdot
// CHECK-LABEL: {{^}}dot.dotprod:
// CHECK: sdot
KERNEL int dot(const int8_t *a, const int8_t *b, long n) {
  int sum = 0;
  for (long i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

void trial(long n) { RESULT(dot(ARRAY(int8_t, n), ARRAY(int8_t, n), n)); }
