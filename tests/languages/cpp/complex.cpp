// Complex numbers: a product of spans of std::complex.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <complex>
#include <span>

using Complex = std::complex<float>;

// CHECK: with plan pack.
KERNEL void mix(std::span<Complex> signal, std::span<const Complex> carrier) {
  // The library's operator* has a branch that recovers infinities.
  auto other = carrier.begin();
  for (Complex &z : signal) {
    float a = z.real(), b = z.imag(), c = other->real(), d = other->imag();
    z.real(a * c - b * d);
    z.imag(a * d + b * c);
    ++other;
  }
}

void trial(long n) {
  auto numbers = [n] {
    return std::span(reinterpret_cast<Complex *>(ARRAY(float, 2 * n)), n);
  };
  std::span signal = numbers();
  mix(signal, numbers());
}
