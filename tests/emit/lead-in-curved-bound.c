// A bound that is quadratic in an outer loop cannot be worked out beforehand, so
// the lead-in keeps its test.
//
// REQUIRES: avx2
// RUN: %force(exit) -march=znver3
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %compare
#include "trial.h"

KERNEL uint64_t fields(const char *text, uint64_t rows, uint64_t width) {
  uint64_t length = width / 2, total = 0;
  for (uint64_t row = 1; row < rows; row++) {
    length -= row;
    uint64_t i = 0;
    for (; i < length; i++)
      if (text[i] == ',')
        break;
    total += i;
  }
  return total;
}

void trial(long n) {
  char *text = ARRAY(char, n + 70);
  for (long i = 0; i < n + 70; i++)
    text[i] = 'x';
  RESULT(fields(text, 12, n + 140));
}
