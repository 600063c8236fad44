// LLVM 22 regroups a long chain of saba into an instruction that lacks an
// operand, if the vectors have two lanes.
//
// REQUIRES: qemu-aarch64
// RUN: %force(widen.v2.x1) --target=aarch64-linux-gnu -mcpu=neoverse-v1 -O3
// RUN: llc %t.ll -o - | FileCheck %s --implicit-check-not=', .2s'
// RUN: %compare-aarch64
#include "trial.h"

// CHECK: abs v{{[0-9]+}}.2s
KERNEL void distances(unsigned *restrict out, const int16_t *rows, long n) {
  for (long i = 0; i < n; i++) {
    unsigned sum = 0;
#pragma unroll
    for (int k = 0; k < 16; k++)
      sum += __builtin_abs((rows[(k * n) + i] * 999) + k);
    out[i] = sum;
  }
}

void trial(long n) { distances(ARRAY(unsigned, n), ARRAY(int16_t, 16 * n), n); }
