// The C library's functions differ in their last bits between its versions, and
// between CPUs, and that could break a tie between two plans. These use only
// operations that IEEE 754 defines exactly. They are good to about 14 digits.
#pragma once

#include <cmath>
#include <numbers>

namespace lanewise::portable {

/// Exact for powers of two. \p X must be positive.
inline double log2(double X) {
  int Exponent = 0;
  double Fraction = 2 * std::frexp(X, &Exponent);
  double Ratio = (Fraction - 1) / (Fraction + 1), Series = 0;
  for (int Power = 31; Power > 0; Power -= 2) // For atanh.
    Series = (Series * Ratio * Ratio) + (1.0 / Power);
  return Exponent - 1 + (2 * Ratio * Series * std::numbers::log2e);
}

inline double exp2(double X) {
  if (!(std::abs(X) < 1024))
    return X < 0 ? 0 : HUGE_VAL;
  double Whole = std::floor(X), Series = 1;
  for (int Term = 17; Term > 0; --Term)
    Series = 1 + (Series * (X - Whole) * std::numbers::ln2 / Term);
  return std::ldexp(Series, static_cast<int>(Whole));
}

inline double cbrt(double X) { return X > 0 ? exp2(log2(X) / 3) : 0; }

inline double hypot(double X, double Y) { return std::sqrt((X * X) + (Y * Y)); }

} // namespace lanewise::portable
