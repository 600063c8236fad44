// Loops of one function that are alike in all that a price rests on are decided once.
//
// REQUIRES: avx2
// RUN: %choose -march=znver3
// RUN: %check
// RUN: %compare
// RUN: env LANEWISE_OPTIONS=strict,dump=bounds %choose -march=znver3
// RUN: grep -o '^; thrice, [^:]*' %t.remarks | sort | uniq -d | count 0
// RUN: grep -q '^; thrice, ' %t.remarks
#include "trial.h"

static inline void accumulate(int *restrict out, const int *in, long n) {
  unsigned sum = 0;
  for (long i = 0; i < n; i++)
    out[i] = sum += in[i];
}

// CHECK-COUNT-3: :[[#@LINE-4]]:3: remark: vectorized with plan scan.
KERNEL int thrice(int *first, int *second, int *third, const int *in, long a,
                  long b, long c) {
  accumulate(first, in, a);
  accumulate(second, in, b);
  accumulate(third, in, c);
  return in[0]; // So a load follows each.
}

// The same code, but the second loop reads what it has just written.
KERNEL void unlike(unsigned *restrict apart, const unsigned *in, unsigned *row,
                   long n) {
  unsigned *next = row + 1;
  // CHECK: :[[#@LINE+1]]:3: remark: vectorized with plan
  for (long i = 0; i < n; i++)
    apart[i] = in[i] * in[i] / 3;
  // CHECK: :[[#@LINE+1]]:3: remark: left to LLVM
  for (long i = 0; i < n; i++)
    next[i] = row[i] * row[i] / 3;
}

void trial(long n) {
  RESULT(thrice(ARRAY(int, n), ARRAY(int, n), ARRAY(int, n), ARRAY(int, n + 1),
                n, n / 2, n / 3));
  unlike(ARRAY(unsigned, n), ARRAY(unsigned, n), ARRAY(unsigned, n + 1), n);
}
