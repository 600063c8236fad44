// Narrow sums take a dot product where there is one, and else pairwise sums.
// Nothing overflows when all the terms are extreme.
//
// REQUIRES: qemu-aarch64
// RUN: %force(narrowsum.v16.ladder) --target=aarch64-linux-gnu -march=armv8.6-a
// RUN: llc %t.ll -o - | FileCheck %s --check-prefixes=CHECK,DOT
// RUN: %compare-aarch64
// RUN: %force(narrowsum.v16.overlap) %neon
// RUN: llc %t.ll -o - | FileCheck %s --check-prefixes=CHECK,PAIRS
// RUN: %compare-aarch64
// RUN: %force(narrowsum.v32.masked) %sve256
// RUN: llc %t.ll -o - | FileCheck %s --check-prefixes=CHECK,SVE
// RUN: %compare-aarch64
#include "trial.h"

#define SUM(name, Total, A, B, term)                                           \
  KERNEL Total name(const A *a, const B *b, long n) {                          \
    Total total = 0;                                                           \
    for (long i = 0; i < n; i++)                                               \
      total += (term);                                                         \
    return total;                                                              \
  }

// CHECK-LABEL: dot:
// CHECK: %lw.body
// DOT: sdot v
// PAIRS: sadalp v
// SVE: sdot z
SUM(dot, int, int8_t, int8_t, a[i] * b[i])

// CHECK-LABEL: mixed:
// CHECK: %lw.body
// DOT: usdot v
// SVE: usdot z
SUM(mixed, int, int8_t, uint8_t, a[i] * b[i])

// CHECK-LABEL: distance:
// CHECK: %lw.body
// CHECK: uabd
// DOT: udot v
// PAIRS: uadalp v
// SVE: udot z
SUM(distance, int, uint8_t, uint8_t, __builtin_abs(a[i] - b[i]))

// CHECK-LABEL: squared_error:
// CHECK: %lw.body
// CHECK: sabd
// DOT: udot v
// PAIRS: umull
// SVE: udot z
SUM(squared_error, uint64_t, int8_t, int8_t, (a[i] - b[i]) * (a[i] - b[i]))

// CHECK-LABEL: words:
// CHECK: %lw.body
// DOT: uadalp v{{[0-9]+}}.2d
// SVE: udot z{{[0-9]+}}.d
SUM(words, uint64_t, uint16_t, uint16_t, (uint32_t)a[i] * b[i])

// This product is unsigned, but it is then taken for signed.
// CHECK-LABEL: wrapped:
SUM(wrapped, int64_t, uint16_t, uint16_t, (int32_t)((uint32_t)a[i] * b[i]))

// CHECK-LABEL: total:
// CHECK: %lw.body
// DOT: sadalp v{{[0-9]+}}.2d
SUM(total, int64_t, int32_t, int32_t, a[i])

void trial(long n) {
  void *a = ARRAY(int32_t, n), *b = ARRAY(int32_t, n);
  const int extremes[][2] = {{255, 255}, {128, 128}, {128, 127}, {0, 255}};
  for (int round = 0; round <= 4; round++) {
    RESULT(dot(a, b, n));
    RESULT(mixed(a, b, n));
    RESULT(distance(a, b, n));
    RESULT(squared_error(a, b, n));
    RESULT(words(a, b, n));
    RESULT(wrapped(a, b, n));
    RESULT(total(a, b, n));
    __builtin_memset(a, extremes[round % 4][0], 4 * n);
    __builtin_memset(b, extremes[round % 4][1], 4 * n);
  }
}
