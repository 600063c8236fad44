// Scalar code never counts the trailing zeros of the terminator, but its lane
// would, and get 32. Only a table with that entry may be read ahead.
//
// REQUIRES: avx2
// RUN: %force(exit.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-NOT: with plan
// CHECK: :[[@LINE+3]]:{{.*}} with plan exit.
KERNEL long find_in_33(const int table[static 33], const unsigned *words) {
  long i = 0;
  for (; words[i]; i++)
    if (table[__builtin_ctz(words[i])] == 7)
      return -i;
  return i;
}

// CHECK-NOT: with plan
KERNEL long find_in_32(const int table[static 32], const unsigned *words) {
  long i = 0;
  for (; words[i]; i++)
    if (table[__builtin_ctz(words[i])] == 7)
      return -i;
  return i;
}

void trial(long n) {
  unsigned *words = ARRAY(unsigned, n + 1);
  words[n] = 0;
  RESULT(find_in_33(ARRAY(int, 33), words));
  RESULT(find_in_32(ARRAY(int, 32), words));
}
