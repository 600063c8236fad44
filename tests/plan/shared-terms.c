// Each sum is used twice, so that as a tree the last has billions of terms. Compiling
// must not take time in proportion.
//
// REQUIRES: avx2
// RUN: env LANEWISE_OPTIONS=force=v8.x1 timeout 20 %clang -O2 -fpass-plugin=%plugin -march=znver3 -I %inputs -Rpass=lanewise -S -emit-llvm %s -o %t.ll 2> %t.remarks
// RUN: %check
// RUN: %compare
#include "trial.h"

#define TWICE(step) step step
#define MIX TWICE(x += y; y += x;)

// CHECK: with plan {{[^ ]*}}v8.x1.
// CHECK: add <8 x i32>
KERNEL unsigned mixed_sum(const unsigned *a, const unsigned *b, int n) {
  unsigned total = 0;
  for (int i = 0; i < n; i++) {
    unsigned x = a[i], y = b[i];
    TWICE(TWICE(TWICE(MIX) MIX));
    total += y;
  }
  return total;
}

void trial(long n) {
  RESULT(mixed_sum(ARRAY(unsigned, n), ARRAY(unsigned, n), n));
}
