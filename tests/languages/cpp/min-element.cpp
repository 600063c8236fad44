// A selection: std::min_element returns the first of equal elements.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <algorithm>
#include <cmath>
#include <span>

// CHECK: with plan select.
KERNEL long cheapest(std::span<const float> costs) {
  return std::min_element(costs.begin(), costs.end()) - costs.begin();
}

void trial(long n) {
  std::span costs(ARRAY(float, n + 1), n + 1);
  RESULT(cheapest(costs.first(n)));
  costs[n / 2] = NAN;
  RESULT(cheapest(costs));
  costs[0] = NAN;
  RESULT(cheapest(costs));
}
