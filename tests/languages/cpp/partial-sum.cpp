// A scan: std::partial_sum, also in place.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <numeric>
#include <span>

// CHECK: with plan scan.
KERNEL void offsets(std::span<unsigned> out, std::span<const unsigned> sizes) {
  std::partial_sum(sizes.begin(), sizes.end(), out.begin());
}

void trial(long n) {
  std::span sizes(ARRAY(unsigned, n), n);
  offsets({ARRAY(unsigned, n), sizes.size()}, sizes);
  offsets(sizes, sizes);
}
