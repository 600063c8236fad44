// A filter view searches after each element. Rejoined, it is one loop.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <ranges>
#include <span>

// CHECK: with plan compress.
KERNEL long keep_above(int *out, std::span<const int> in, int least) {
  int *to = out;
  for (int x : in | std::views::filter([=](int x) { return x > least; }))
    *to++ = x;
  return to - out;
}

// CHECK-LABEL: @{{.*}}sum_of_odd
// CHECK: @llvm.vector.reduce.add
KERNEL unsigned sum_of_odd(std::span<const unsigned> in) {
  unsigned sum = 0;
  for (unsigned x : in | std::views::filter([](unsigned x) { return x & 1; }))
    sum += x;
  return sum;
}

void trial(long n) {
  std::span in(ARRAY(int, n), n);
  for (int least : {-2147483647, 0, 2100000000})
    RESULT(keep_above(ARRAY(int, n), in, least));
  RESULT(sum_of_odd({ARRAY(unsigned, n), in.size()}));
}
