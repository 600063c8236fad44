// Under a comparison of the author's own, vectors look for a candidate that
// beats the best so far, and scalar code takes it.
//
// REQUIRES: avx2
// RUN: %force(record.v8.x2) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-4: with plan {{(exit.)?}}record.
// CHECK-NOT: with plan

// CHECK-LABEL: @best_ratio(
// CHECK: lw.body{{.*}}:
// CHECK: fcmp ogt <8 x float>
// CHECK-NOT: select <8 x i1>
// CHECK: br i1
KERNEL long best_ratio(const float *gain, const float *cost, long n) {
  float top = 0, bottom = 1;
  long at = -1;
  for (long i = 0; i < n; i++)
    if (gain[i] * bottom > top * cost[i]) {
      top = gain[i];
      bottom = cost[i];
      at = i;
    }
  return at;
}

// Only a tie reads the second array.
KERNEL long earliest(const int32_t *day, const int32_t *minute, long n) {
  int32_t first_day = INT32_MAX, first_minute = 0;
  long at = -1;
  for (long i = n - 1; i >= 0; i--)
    if (day[i] < first_day ||
        (day[i] == first_day && minute[i] < first_minute)) {
      first_day = day[i];
      first_minute = minute[i];
      at = i;
    }
  return at;
}

KERNEL long runner_up(const float *score, long n) {
  float first = -1e30f, second = -1e30f;
  long leader = -1, next = -1;
  for (long i = 0; i < n; i++)
    if (score[i] > first) {
      second = first;
      next = leader;
      first = score[i];
      leader = i;
    } else if (score[i] > second) {
      second = score[i];
      next = i;
    }
  return next;
}

// With an exit, a false alarm must not end the search.
KERNEL int nearest(const int32_t *x, int target, long n) {
  int best = 1 << 20;
  for (long i = 0; i < n && x[i] != 12345; i++)
    if (__builtin_abs((x[i] >> 12) - target) < __builtin_abs(best - target))
      best = x[i] >> 12;
  return best;
}

void trial(long n) {
  n *= 37;
  RESULT(best_ratio(ARRAY(float, n), ARRAY(float, n), n));
  RESULT(earliest(ARRAY(int32_t, n), ARRAY(int32_t, n), n));
  int32_t *days = ARRAY(int32_t, n);
  for (long i = 0; i < n; i++)
    days[i] &= 255;
  RESULT(earliest(days, ARRAY(int32_t, n), n));
  RESULT(runner_up(ARRAY(float, n), n));
  RESULT(nearest(ARRAY(int32_t, n), 77, n));
}
