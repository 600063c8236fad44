// Where a stop needs an element at a cursor, the body is not unrolled: a second
// copy would test before the first had moved the cursor. A cursor whose load is
// left to scalar code is counted over all its lanes.
//
// REQUIRES: avx2, qemu-aarch64
// RUN: %force(expand.x2) -march=znver3
// RUN: %compare
// RUN: %force(record) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(record) %neon
// RUN: %check
// RUN: %compare-aarch64
#include "trial.h"

KERNEL float largest(const int *present, const float *packed, long n) {
  float best = -1;
  long next = 0;
  for (long i = 0; i < n; i++)
    if (present[i]) {
      float v = packed[next++];
      best = best > v ? best : v;
    }
  return best;
}

// CHECK: with plan expand.record.
KERNEL long top_two(const uint8_t *present, const uint8_t *packed,
                    const uint8_t *score, uint8_t *out, long n) {
  uint8_t first = 0, second = 0, winner = 0, runner_up = 0;
  long next = 0;
  for (long i = 0; i < n; i++)
    if (present[i]) {
      uint8_t v = packed[next++], own = score[i];
      if (own > first) {
        second = first;
        runner_up = winner;
        first = own;
        winner = v;
      } else if (own > second) {
        second = own;
        runner_up = v;
      }
    }
  out[0] = winner;
  out[1] = runner_up;
  return next;
}

void trial(long n) {
  long count = n + 1200;
  int *present = ARRAY(int, count);
  float *packed = ARRAY(float, count);
  uint8_t *flags = ARRAY(uint8_t, count), *score = ARRAY(uint8_t, count);
  for (long i = 0; i < count; i++) {
    present[i] = flags[i] = i % 5 != 0;
    packed[i] = score[i] = 1;
  }
  packed[(n / 2) + 700] = score[n + 1000] = 7;
  RESULT(largest(present, packed, count));
  RESULT(
      top_two(flags, ARRAY(uint8_t, count), score, ARRAY(uint8_t, 2), count));
}
