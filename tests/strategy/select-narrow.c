// Among bytes and words, keys and positions are kept in 16-bit lanes, however
// long the loop is and whatever the key starts from.
//
// REQUIRES: avx2
// RUN: %force(narrowselect.v16.x2) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-3: with plan select.narrowselect.

// CHECK-LABEL: @last_loudest(
// CHECK: lw.body{{.*}}:
// CHECK-NOT: x i32> %
// CHECK: @llvm.umax.v16i16
KERNEL long last_loudest(const int16_t *samples, long n) {
  int peak = 0;
  long where = -1;
  for (long i = 0; i < n; i++)
    if (__builtin_abs(samples[i]) >= peak) {
      peak = __builtin_abs(samples[i]);
      where = i;
    }
  return where * 100000 + peak;
}

KERNEL long first_lowest(const int8_t *levels, int low, long n) {
  long where = -1;
  for (long i = 0; i < n; i++)
    if (levels[i] < low) {
      low = levels[i];
      where = i;
    }
  return where * 100000 + low;
}

KERNEL long last_comma(const char *text, long n) {
  long where = -1;
  for (long i = 0; i < n; i++)
    if (text[i] == ',')
      where = i;
  return where;
}

void trial(long n) {
  RESULT(last_loudest(ARRAY(int16_t, n), n));
  RESULT(last_comma(ARRAY(char, n), n));
  RESULT(first_lowest(ARRAY(int8_t, n), 1 << 20, n));
  RESULT(first_lowest(ARRAY(int8_t, n), -(1 << 20), n));

  static int16_t many[100000];
  many[(n * 2731) % 100000] = n;
  RESULT(last_loudest(many, 100000));
}
