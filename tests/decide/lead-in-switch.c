// The model follows a lead-in to its end, also where a switch leaves it.
//
// REQUIRES: avx2
// RUN: %choose -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan exit.widen.v32.x{{[248]}}.
KERNEL long trimmed_length(const char *text, unsigned long length) {
  while (length > 0 && (text[length - 1] == ' ' || text[length - 1] == '\t'))
    length--;
  return length;
}

__attribute__((optnone)) void trial(long n) {
  char *text = ARRAY(char, n);
  for (long at = n; at-- > 0 && n - at < 80;) {
    text[at] = at % 3 ? ' ' : '\t';
    RESULT(trimmed_length(text, n));
  }
}
