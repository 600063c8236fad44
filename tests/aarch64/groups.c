// A structured access is taken only where the core runs it as fast as shuffles.
// With wide SVE, no shuffle goes through the stack.
//
// REQUIRES: qemu-aarch64
// RUN: %force(interleave.v4.x1.scalartail) --target=aarch64-linux-gnu -mcpu=apple-m1
// RUN: llc %t.ll -o - | FileCheck %s --check-prefixes=CHECK,M1
// RUN: %compare-aarch64
// RUN: %force(interleave.v4.x1.scalartail) %sve
// RUN: llc %t.ll -o - | FileCheck %s --check-prefixes=CHECK,V2
// RUN: %compare-aarch64
// RUN: %force(interleave.v8.x1.scalartail) %sve256
// RUN: llc %t.ll -o - | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: %compare-aarch64
#include "trial.h"

// CHECK-LABEL: spread:
// M1: ld3 {
// M1: st2 {
// V2: ld3 {
// V2-NOT: st2 {
// V2: zip
// V2-NOT: st2 {
// WIDE: ld3w {
KERNEL void spread(float *restrict out, const float *in, long n) {
  for (long i = 0; i < n; i++) {
    out[2 * i] = in[3 * i] + in[3 * i + 1];
    out[2 * i + 1] = in[3 * i] * in[3 * i + 2];
  }
}

// CHECK-LABEL: fives:
// WIDE-NOT: [sp
// WIDE: tbl z
// WIDE-NOT: [sp
// WIDE: .Lfunc_end1:
KERNEL void fives(float *restrict out, const float *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[5 * i] * in[5 * i + 1] - in[5 * i + 4];
}

void trial(long n) {
  spread(ARRAY(float, 2 * n), ARRAY(float, 3 * n), n);
  fives(ARRAY(float, n), ARRAY(float, 5 * n), n);
}
