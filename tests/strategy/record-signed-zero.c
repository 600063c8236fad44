// A strict float maximum beside a record still keeps the first of two zeros.
//
// REQUIRES: avx2
// RUN: %force(record) -march=znver3
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %compare
#include "trial.h"

KERNEL float peak(const float *x, const int *gain, const int *cost, int *best,
                  long n) {
  float most = -100;
  int top = 0, bottom = 1;
  for (long i = 0; i < n; i++) {
    if (x[i] > most)
      most = x[i];
    if (gain[i] * bottom > top * cost[i]) {
      top = gain[i];
      bottom = cost[i];
    }
  }
  *best = top + bottom;
  return most;
}

void trial(long n) {
  long count = n + 600;
  float *x = ARRAY(float, count);
  int *ones = ARRAY(int, count);
  for (long i = 0; i < count; i++) {
    x[i] = -1;
    ones[i] = 1;
  }
  x[n + 400] = -0.0f;
  x[n + 405] = 0.0f;
  RESULT(peak(x, ones, ones, ARRAY(int, 1), count));
}
