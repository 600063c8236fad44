// The first of the least and the last of the greatest, found two at a time.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <algorithm>
#include <numeric>
#include <span>

// CHECK: remark: vectorized with plan record.
KERNEL auto ends(const float *in, long n) {
  return std::minmax_element(in, in + n);
}

// CHECK: remark: vectorized with plan reroll.
KERNEL auto limits(std::span<const int> in) { return std::ranges::minmax(in); }

// CHECK: remark: vectorized with plan
KERNEL unsigned total(const unsigned *in, long n) {
  return std::reduce(in, in + n);
}

void trial(long n) {
  float *in = ARRAY(float, 30 * n);
  for (long i = 0; i < 30 * n; i += 7)
    in[i] *= static_cast<float>(i % 1001);
  auto [least, greatest] = ends(in, 30 * n);
  RESULT(least - in);
  RESULT(greatest - in);
  RESULT(limits({ARRAY(int, n + 1), size_t(n + 1)}));
  RESULT(total(ARRAY(unsigned, n), n));
}
