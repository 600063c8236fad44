// Complex numbers passed by value, which clang packs into a vector of two.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <algorithm>
#include <complex>
#include <span>

using Complex = std::complex<float>;

// CHECK: with plan pack.
KERNEL void mix(std::span<Complex> signal, std::span<const Complex> carrier) {
  // The library's operator* has a branch that recovers infinities.
  auto times = [](const Complex &a, const Complex &b) {
    return Complex(a.real() * b.real() - a.imag() * b.imag(),
                   a.real() * b.imag() + a.imag() * b.real());
  };
  std::transform(signal.begin(), signal.end(), carrier.begin(), signal.begin(),
                 times);
}

void trial(long n) {
  auto numbers = [n] {
    return std::span(reinterpret_cast<Complex *>(ARRAY(float, 2 * n)), n);
  };
  std::span signal = numbers();
  mix(signal, numbers());
}
