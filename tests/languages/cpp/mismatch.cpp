// An early exit with two streams: std::mismatch over spans.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <algorithm>
#include <span>
#include <vector>

// CHECK: with plan exit.
KERNEL long common_prefix(std::span<const short> a, std::span<const short> b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first -
         a.begin();
}

void trial(long n) {
  const short *data = ARRAY(short, n + 1);
  std::vector<short> a(data, data + n), b(data, data + n + 1);
  RESULT(common_prefix(a, b));
  b[n - n / 4]++;
  RESULT(common_prefix(a, b));
}
