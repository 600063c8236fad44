// A dependence that is broken by loading before the store.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <span>

// CHECK: with plan reorder.
KERNEL void advance(std::span<float> state, std::span<float> out,
                    std::span<const float> in) {
  for (size_t i = 0; i < in.size(); i++) {
    state[i] = in[i] * 3;
    out[i] = state[i] + state[i + 1];
  }
}

void trial(long n) {
  std::span in(ARRAY(float, n), n), state(ARRAY(float, n + 1), n + 1);
  advance(state, {ARRAY(float, n), in.size()}, in);
  advance(state, in, in);
}
