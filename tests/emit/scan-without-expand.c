// With AVX-512, a scan at a distance shifts zeros in without vexpand, whose
// false dependence on Zen 4 would chain each trip to the last.
//
// REQUIRES: avx2
// RUN: %force(scan.lag.v16.x1) -march=znver4
// RUN: llc -O2 < %t.ll | FileCheck %s --implicit-check-not='v{{p?}}expand'
// RUN: %compare-avx512
#include "trial.h"

// CHECK-LABEL: undo_delta:
// CHECK: vpaddd {{.*}}%zmm
KERNEL void undo_delta(uint32_t *restrict value, const uint32_t *restrict delta,
                       long n) {
  for (long i = 3; i < n; i++)
    value[i] = value[i - 3] + delta[i];
}

void trial(long n) { undo_delta(ARRAY(uint32_t, n), ARRAY(uint32_t, n), n); }
