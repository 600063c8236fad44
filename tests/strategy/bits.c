// A vector of comparisons is read as a word, with no shift for each flag.
//
// REQUIRES: avx2
// RUN: %force(bits.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}bits.
// CHECK: with plan {{[^ ]*}}bits.

// CHECK-LABEL: @lowest_first(
// CHECK: lw.body{{.*}}:
// CHECK-NOT: {{shl|or}} {{.*}}x i8>
// CHECK: bitcast <{{[0-9]+}} x i1>
KERNEL void lowest_first(uint8_t *restrict out, const int *column, int bound,
                         long n) {
  for (long i = 0; i < n; i++) {
    uint8_t flags = 0;
    for (int bit = 0; bit < 8; bit++)
      flags |= (column[8 * i + bit] < bound) << bit;
    out[i] = flags;
  }
}

// CHECK-LABEL: @highest_first(
// CHECK: lw.body{{.*}}:
// CHECK: bitcast <{{[0-9]+}} x i1>
KERNEL void highest_first(uint16_t *restrict out, const uint8_t *grey, long n) {
  for (long i = 0; i < n; i++) {
    uint16_t flags = 0;
    for (int bit = 0; bit < 16; bit++)
      flags |= (grey[16 * i + bit] > 99) << (15 - bit);
    out[i] = flags;
  }
}

void trial(long n) {
  lowest_first(ARRAY(uint8_t, n), ARRAY(int, 8 * n), 5, n);
  highest_first(ARRAY(uint16_t, n), ARRAY(uint8_t, 16 * n), n);
}
