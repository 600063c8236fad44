// Containers grow at the same elements as in scalar code, and may throw there.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

struct Exhausted {};

/// Refuses to hold more than a few hundred elements.
template <typename T> struct Limited : std::allocator<T> {
  template <typename Other> struct rebind {
    using other = Limited<Other>;
  };
  T *allocate(size_t count) {
    if (count > 300)
      throw Exhausted();
    return std::allocator<T>::allocate(count);
  }
};

// CHECK: remark: vectorized with plan widen.
KERNEL void tripled(std::vector<unsigned, Limited<unsigned>> &out,
                    const unsigned *in, long n) {
  for (long i = 0; i < n; i++)
    out.push_back(in[i] * 3);
}

// CHECK: remark: vectorized with plan {{[^ ]*}}compress.
KERNEL std::vector<float> positive(const float *in, long n) {
  std::vector<float> out;
  std::copy_if(in, in + n, std::back_inserter(out),
               [](float x) { return x > 0; });
  return out;
}

// CHECK: remark: vectorized with plan sink.
KERNEL void append_upper(std::string &out, const char *text, long n) {
  for (long i = 0; i < n; i++)
    out += static_cast<char>(text[i] & ~32);
}

// CHECK: remark: vectorized with plan {{[^ ]*}}compress.
KERNEL void append_ascii(std::string &out, const signed char *text, long n) {
  for (long i = 0; i < n; i++)
    if (text[i] >= 0)
      out.push_back(text[i]);
}

template <typename Container>
static void report(const Container &all, size_t spare = 0) {
  RESULT(all.capacity());
  add_result(all.data(), (all.size() + spare) * sizeof all[0]);
}

void trial(long n) {
  std::vector<unsigned, Limited<unsigned>> numbers;
  try {
    for (int round = 0; round < 3; round++)
      tripled(numbers, ARRAY(unsigned, n), n);
  } catch (Exhausted) {
    RESULT(n);
  }
  report(numbers);
  report(positive(ARRAY(float, 20 * n), 20 * n));
  std::string text;
  append_upper(text, ARRAY(char, n), n);
  report(text, 1);
  append_ascii(text, ARRAY(signed char, 20 * n), 20 * n);
  report(text, 1);
  // Its own bytes, which the pushes do not move.
  text.reserve(2 * text.size());
  append_upper(text, text.data(), text.size());
  report(text, 1);
}
