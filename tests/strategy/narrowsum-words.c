// Distances, squares and unsigned words are added up in 16-bit lanes too.
//
// REQUIRES: avx2
// RUN: %force(narrowsum.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"
#include <string.h>

// CHECK-COUNT-4: with plan {{[^ ]*}}narrowsum.

// CHECK-LABEL: @distance(
// CHECK: lw.body{{.*}}:
// CHECK: @llvm.smax.v16i16
// CHECK: @llvm.x86.avx2.pmadd.wd
KERNEL uint32_t distance(const int16_t *a, const int16_t *b, long n) {
  uint32_t total = 0;
  for (long i = 0; i < n; i++)
    total += __builtin_abs(a[i] - b[i]);
  return total;
}

// CHECK-LABEL: @unsigned_distance(
// CHECK: lw.body{{.*}}:
// CHECK: @llvm.umax.v16i16
// CHECK: @llvm.x86.avx2.pmadd.wd
KERNEL uint64_t unsigned_distance(const uint16_t *a, const uint16_t *b,
                                  long n) {
  uint64_t total = 0;
  for (long i = 0; i < n; i++)
    total += __builtin_abs(a[i] - b[i]);
  return total;
}

// CHECK-LABEL: @squared_error(
// CHECK: lw.body{{.*}}:
// CHECK: @llvm.x86.avx2.pmadd.wd
KERNEL uint64_t squared_error(const uint8_t *a, const uint8_t *b, long n) {
  uint64_t total = 0;
  for (long i = 0; i < n; i++)
    total += (a[i] - b[i]) * (a[i] - b[i]);
  return total;
}

// A distance that is written with a comparison fits in the operands' type.
// CHECK-LABEL: @far_apart(
// CHECK: lw.body{{.*}}:
// CHECK: sub <16 x i8>
KERNEL long far_apart(const uint8_t *a, const uint8_t *b, uint8_t most,
                      long n) {
  long count = 0;
  for (long i = 0; i < n; i++)
    count += (a[i] > b[i] ? a[i] - b[i] : b[i] - a[i]) > most;
  return count;
}

static void compare(void *a, void *b, long n) {
  RESULT(distance(a, b, n));
  RESULT(unsigned_distance(a, b, n));
  RESULT(squared_error(a, b, 2 * n));
  RESULT(far_apart(a, b, n, 2 * n));
}

void trial(long n) {
  int16_t *a = ARRAY(int16_t, n), *b = ARRAY(int16_t, n);
  compare(a, b, n);
  compare(memset(a, 0, 2 * n), memset(b, 255, 2 * n), n);
  compare(memset(a, 0x80, 2 * n), memset(b, 0x7F, 2 * n), n);
}
