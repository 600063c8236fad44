// Past a function's budget, the rest is left to LLVM. The next function has its own.
//
// REQUIRES: avx2
// RUN: env LANEWISE_OPTIONS=strict,budget=100 %choose -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %check --check-prefix=DEFAULT
#include "trial.h"

// DEFAULT-COUNT-3: vectorized with plan scan.
// DEFAULT-NOT: used up

KERNEL void twice(int *restrict first, int *restrict second, long n) {
  // CHECK: :[[#@LINE+1]]:3: remark: vectorized with plan scan.
  for (long i = 1; i < n; i++)
    first[i] ^= first[i - 1];
  // CHECK: :[[#@LINE+1]]:3: remark: left to LLVM: the function has used up its budget of work
  for (long i = 1; i < n; i++)
    second[i] ^= second[i - 1];
}

KERNEL void once(int *only, long n) {
  // CHECK: :[[#@LINE+1]]:3: remark: vectorized with plan scan.
  for (long i = 1; i < n; i++)
    only[i] ^= only[i - 1];
}

void trial(long n) {
  twice(ARRAY(int, n), ARRAY(int, n), n);
  once(ARRAY(int, n), n);
}
