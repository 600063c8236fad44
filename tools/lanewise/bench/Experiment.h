// Measures the points that share one compilation of the source:
//
//   1. A scalar build with probes counts the iterations at each point.
//   2. The default build prices every candidate at those counts.
//   3. Each candidate is built, by way of a plan file.
//   4. At each point they are checked, and then timed in turn.
#pragma once

#include "Progress.h"
#include "bench/Results.h"

namespace lanewise {

struct ExperimentRules {
  PlanFilter Filter;
  double TimeoutSeconds, Milliseconds;
  /// Nothing to go by the code's flags.
  std::optional<double> Tolerance;
  /// 0 for one on each core.
  unsigned Jobs;
};

/// Appends to \p Results. \p AllPoints is for the progress line.
llvm::Error runExperiment(const SubjectRequest &Asked,
                          const ExperimentRules &Rules,
                          llvm::ArrayRef<Point> Points, size_t AllPoints,
                          Progress &Shown, BenchResults &Results);

} // namespace lanewise
