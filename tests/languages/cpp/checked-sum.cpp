// Checked code: a sum that throws when it overflows.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <span>

// CHECK: with plan {{[^ ]*}}checked.
KERNEL int total(std::span<const int> terms, int sum) {
  for (const int &term : terms)
    if (__builtin_add_overflow(sum, term, &sum))
      throw &term - terms.data();
  return sum;
}

void trial(long n) {
  std::span terms(ARRAY(int, n), n);
  for (int &term : terms)
    term &= 63;
  try {
    RESULT(total(terms, 0));
    RESULT(total(terms, INT32_MAX - 16 * n));
  } catch (ptrdiff_t place) {
    RESULT(place);
  }
}
