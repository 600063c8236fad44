// A signed byte index goes from 127 to -128. No lane reads element 128.
//
// REQUIRES: avx2
// RUN: %force(disable=narrowsum,widen.v32) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(disable=narrowsum,widen.v32) -march=znver5 -O3 -fno-unroll-loops
// RUN: %check
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan fixup.widen.{{[^ ]*}}v32.
// CHECK: with plan nest.widen.{{[^ ]*}}v32.
// CHECK-LABEL: @survey(
// CHECK: add <32 x i64>
KERNEL uint64_t survey(const int64_t *restrict flags,
                       const int8_t *restrict levels, uint64_t n, int8_t first,
                       uint16_t limit, int64_t *restrict distance) {
  uint64_t parity = 1;
  int64_t total = *distance;
  for (int8_t i = first; i != (int8_t)(first + n); i += 1) {
    if (((flags[i] & 3) != 0) | (limit < (uint16_t)levels[i]))
      parity ^= limit;
    total += __builtin_abs(levels[i] - limit);
  }
  *distance = total;
  return parity;
}

// A nest does not run in strips, so here the index wraps inside a vector.
// CHECK-LABEL: @survey_rows(
// CHECK: add <32 x i64>
KERNEL uint64_t survey_rows(const int64_t *restrict flags,
                            const int8_t *restrict levels, uint64_t n,
                            int8_t first, uint16_t limit,
                            int64_t *restrict distance) {
  uint64_t parity = 1;
  int64_t total = *distance;
  for (int8_t i = first; i != (int8_t)(first + n); i += 1) {
    if (((flags[i] & 3) != 0) | (limit < (uint16_t)levels[i]))
      parity ^= limit;
#pragma clang loop unroll(disable)
    for (int bit = 0; bit < 2; bit++)
      total += __builtin_abs(levels[i] - limit) >> bit;
  }
  *distance = total;
  return parity;
}

void trial(long n) {
  int64_t *flags = ARRAY(int64_t, 256) + 128;
  int8_t *levels = ARRAY(int8_t, 256) + 128;
  for (int first = 90; first <= 127; first++) {
    int64_t *distance = ARRAY(int64_t, 1);
    RESULT(survey(flags, levels, n, first, 77, distance));
    RESULT(survey_rows(flags, levels, n, first, 77, distance));
  }
}
