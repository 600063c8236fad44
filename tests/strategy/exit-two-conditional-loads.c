// The second of two conditional reads may be missing where the first one exits.
//
// REQUIRES: avx2
// RUN: %force(random:1) -march=znver3
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %compare
#include "trial.h"

KERNEL long either(const char *valid, const char *first, const char *second,
                   long n) {
  for (long i = 0; i < n; i++)
    if (valid[i] && (first[i] || second[i]))
      return i;
  return -1;
}

KERNEL long in_turn(const char *valid, const char *first, const char *second,
                    long n) {
  for (long i = 0; i < n; i++)
    if (valid[i]) {
      if (first[i] == 1)
        return i;
      if (second[i] == 2)
        return -i;
    }
  return 0;
}

// Only the first iterations read one array, and the rest another.
KERNEL long after_head(const char *valid, const char *head, const char *rest,
                       long n) {
  for (long i = 0; i < n; i++) {
    if (valid[i])
      return i;
    if ((i < 8 ? head : rest)[i] == 2)
      return -i;
  }
  return 0;
}

__attribute__((optnone)) void trial(long n) {
  char *valid = ARRAY(char, 2 * n + 9), *first = ARRAY(char, 2 * n + 9);
  for (long i = 0; i < 2 * n + 9; i++)
    valid[i] = first[i] = i == n;
  RESULT(either(valid, first, NULL, 2 * n + 9));
  RESULT(in_turn(valid, first, NULL, 2 * n + 9));
  valid[8] = 1;
  RESULT(after_head(valid, first, NULL, 2 * n + 9));
}
