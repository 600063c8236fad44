// Bytes and words are added up without widening each one, and nothing
// overflows when all are extreme.
//
// REQUIRES: avx2
// RUN: %force(narrowsum.v32.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(narrowsum.v64) -march=znver4
// RUN: FileCheck %s --check-prefix=WIDE < %t.remarks
// RUN: %compare-avx512
#include "trial.h"
#include <string.h>

// CHECK: with plan {{[^ ]*}}narrowsum.
// CHECK: with plan {{[^ ]*}}narrowsum.
// WIDE-COUNT-2: with plan {{[^ ]*}}narrowsum.

// CHECK-LABEL: @distance(
// CHECK: lw.body{{.*}}:
// CHECK: @llvm.x86.avx2.psad.bw
KERNEL int distance(const uint8_t *a, const uint8_t *b, long n) {
  int total = 0;
  for (long i = 0; i < n; i++)
    total += __builtin_abs(a[i] - b[i]);
  return total;
}

// CHECK-LABEL: @dot(
// CHECK: lw.body{{.*}}:
// CHECK: @llvm.x86.avx2.pmadd.wd
KERNEL uint32_t dot(const int16_t *a, const int16_t *b, long n) {
  uint32_t total = 0;
  for (long i = 0; i < n; i++)
    total += a[i] * b[i];
  return total;
}

void trial(long n) {
  uint8_t *a = ARRAY(uint8_t, n), *b = ARRAY(uint8_t, n);
  RESULT(distance(a, b, n));
  RESULT(distance(memset(a, 0, n), memset(b, 255, n), n));

  int16_t *words = ARRAY(int16_t, n);
  RESULT(dot(words, ARRAY(int16_t, n), n));
  for (long i = 0; i < n; i++)
    words[i] = INT16_MIN;
  RESULT(dot(words, words, n));
}
