// Everyday kinds of loop, as C++ spells them.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3 -fapprox-func -fno-math-errno
// RUN: %check
// RUN: %compare-cxx -lm
#include "trial.h"
#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <string>
#include <string_view>

// CHECK: remark: vectorized with plan veclib.
KERNEL void squash(std::span<const float> in, int *out) {
  std::ranges::transform(in, out, [](float x) {
    return static_cast<int>(std::tanh(x / 8) * 16 + 0.37F);
  });
}

// CHECK: remark: vectorized with plan reciprocal.
KERNEL void to_slots(std::span<size_t> hashes, size_t slots) {
  for (size_t &hash : hashes)
    hash %= slots;
}

// CHECK: remark: vectorized with plan linear.
KERNEL unsigned hash_of(std::string_view text) {
  return std::accumulate(text.begin(), text.end(), 0U,
                         [](unsigned hash, char c) { return hash * 31 + c; });
}

// CHECK: remark: vectorized with plan bitmap.
KERNEL void clear_nulls(std::span<int> out, const int *in,
                        const uint64_t *valid) {
  for (size_t i = 0; i < out.size(); i++)
    out[i] = valid[i / 64] >> i % 64 & 1 ? in[i] : -1;
}

// CHECK: remark: vectorized with plan cascade.
KERNEL long count_punctuation(std::string_view text) {
  return std::ranges::count_if(text, [](char c) {
    switch (c) {
    case ',':
    case ';':
    case '!':
    case '?':
    case '(':
    case ']':
    case '~':
    case '#':
      return true;
    default:
      return false;
    }
  });
}

// CHECK: remark: vectorized with plan {{[^ ]*}}compose.
KERNEL void edit_row(std::span<short> row, const short *above,
                     const short *cost) {
  short left = 0;
  for (size_t i = 0; i < row.size(); i++)
    row[i] = left = std::min<short>(left + 1, above[i] + cost[i]);
}

// The store may change the string's size, for all that LLVM knows.
// CHECK: remark: vectorized with plan widen.
KERNEL void join_words(std::string &text) {
  for (size_t i = 0; i < text.size(); i++)
    if (text[i] == ' ')
      text[i] = '_';
}

void trial(long n) {
  auto size = static_cast<size_t>(n);
  std::string text(ARRAY(char, n), size);
  join_words(text);
  add_result(text.data(), size);
  squash({ARRAY(float, n), size}, ARRAY(int, n));
  to_slots({ARRAY(size_t, n), size}, size * size + 1);
  RESULT(hash_of({ARRAY(char, n), size}));
  clear_nulls({ARRAY(int, n), size}, ARRAY(int, n),
              ARRAY(uint64_t, (n + 63) / 64));
  RESULT(count_punctuation({ARRAY(char, n), size}));
  edit_row({ARRAY(short, n), size}, ARRAY(short, n), ARRAY(short, n));
}
