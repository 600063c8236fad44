// Past an exit, or under a mask, a conversion may be poison. Its type then
// bounds nothing, so it is no proof that a table can be read.
//
// REQUIRES: avx2
// RUN: %force(exit) -march=x86-64-v3
// RUN: %compare
// RUN: %force(widen) -march=x86-64-v3
// RUN: %check
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %compare
#include "trial.h"

// CHECK: vectorized with plan
unsigned table[256] = {[200] = 3};

KERNEL long first_marked(const float *values, long n) {
  for (long i = 0; i < n; i++) {
    float x = values[i];
    if (!(x >= 0 && x < 256))
      return -i;
    if (table[(unsigned char)x] == 3)
      return i;
  }
  return 0;
}

KERNEL unsigned sum_marks(const float *values, long n) {
  unsigned sum = 0;
  for (long i = 0; i < n; i++)
    if (values[i] >= 0 && values[i] < 256)
      sum += table[(unsigned char)values[i]];
  return sum;
}

KERNEL long first_product(const int *values, long n) {
  for (long i = 0; i < n; i++) {
    if (values[i] < 0 || values[i] > 15)
      return -i;
    if (table[(unsigned)(values[i] * values[i]) % 256] == 3)
      return i;
  }
  return 0;
}

__attribute__((optnone)) void trial(long n) {
  float *reals = ARRAY(float, n);
  int *whole = ARRAY(int, n);
  for (long i = 0; i < n; i++) {
    reals[i] = i < 3 * n / 4 ? (float)(i % 100) : 1e9F;
    whole[i] = i < 3 * n / 4 ? (int)(i % 14) : INT32_MAX;
  }
  RESULT(first_marked(reals, n));
  RESULT(sum_marks(reals, n));
  RESULT(first_product(whole, n));
}
