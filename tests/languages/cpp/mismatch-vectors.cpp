// An early exit with two streams: std::mismatch over vectors.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <algorithm>
#include <vector>

// CHECK: with plan exit.
KERNEL long common_prefix(const std::vector<short> &a,
                          const std::vector<short> &b) {
  return std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin();
}

void trial(long n) {
  const short *data = ARRAY(short, n + 1);
  std::vector<short> a(data, data + n), b(data, data + n + 1);
  RESULT(common_prefix(a, b));
  b[n - n / 4]++;
  RESULT(common_prefix(a, b));
}
