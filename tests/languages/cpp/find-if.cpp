// An early exit: std::find_if over a span.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <algorithm>
#include <span>

// CHECK: with plan exit.
KERNEL long first_above(std::span<const float> samples, float limit) {
  return std::find_if(samples.begin(), samples.end(),
                      [=](float x) { return x > limit; }) -
         samples.begin();
}

void trial(long n) {
  std::span samples(ARRAY(float, n + 1), n + 1);
  samples[n - n / 4] = 20;
  RESULT(first_above(samples, 14));
  RESULT(first_above(samples, 19));
  RESULT(first_above(samples, 20));
}
