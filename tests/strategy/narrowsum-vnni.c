// With VNNI, one instruction adds up four products of mixed bytes.
//
// REQUIRES: avx2
// RUN: env LANEWISE_OPTIONS=strict %clang -O2 -fpass-plugin=%plugin -I %inputs \
// RUN:   -march=znver4 -S %s -o - | FileCheck %s
// RUN: env LANEWISE_OPTIONS=strict %clang -O2 -fpass-plugin=%plugin -I %inputs \
// RUN:   -march=alderlake -S %s -o - | FileCheck %s
// RUN: %force(narrowsum.v64.x1) -march=znver4
// RUN: %compare-avx512
#include "trial.h"

// CHECK-LABEL: inner_product:
// CHECK: vpdpbusd
KERNEL int32_t inner_product(const int8_t *weights, const uint8_t *in, long n) {
  int32_t sum = 0;
  for (long i = 0; i < n; i++)
    sum += weights[i] * in[i];
  return sum;
}

void trial(long n) {
  RESULT(inner_product(ARRAY(int8_t, n), ARRAY(uint8_t, n), n));
}
