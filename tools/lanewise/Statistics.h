// Summaries of repeated measurements, of which there must be at least one.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace lanewise {

/// The value that a \p Fraction of \p Samples lie below.
inline double quantile(std::vector<double> Samples, double Fraction) {
  std::ranges::sort(Samples);
  double Place = Fraction * static_cast<double>(Samples.size() - 1);
  auto Below = static_cast<size_t>(Place);
  return std::lerp(Samples[Below],
                   Samples[std::min(Below + 1, Samples.size() - 1)],
                   Place - static_cast<double>(Below));
}

inline double median(std::vector<double> Samples) {
  return quantile(std::move(Samples), 0.5);
}

/// The distance between the quartiles, as a fraction of the median.
inline double spread(const std::vector<double> &Samples) {
  return (quantile(Samples, 0.75) - quantile(Samples, 0.25)) / median(Samples);
}

} // namespace lanewise
