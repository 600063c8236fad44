// A compress: std::copy_if, into just enough room.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <algorithm>
#include <span>

// CHECK: with plan compress.
KERNEL long positives(std::span<int> out, std::span<const int> in) {
  return std::copy_if(in.begin(), in.end(), out.begin(),
                      [](int x) { return x > 0; }) -
         out.begin();
}

void trial(long n) {
  std::span in(ARRAY(int, n), n);
  size_t kept = positives({ARRAY(int, n), in.size()}, in);
  RESULT(positives({ARRAY(int, kept), kept}, in));
}
