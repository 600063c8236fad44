// Narrow data: std::count of bytes, with more matches than a byte can count.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <algorithm>
#include <vector>

// CHECK: with plan {{[^ ]*}}narrowsum.
KERNEL long lines(const std::vector<char> &text) {
  return std::count(text.begin(), text.end(), '\n');
}

void trial(long n) {
  const char *text = ARRAY(char, n);
  RESULT(lines({text, text + n}));
  RESULT(lines(std::vector<char>(20 * n, '\n')));
}
