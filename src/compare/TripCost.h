// The model's price for one trip of a finished loop, in its steady state.
#pragma once

#include "cost/Estimate.h"

namespace lanewise {

struct TripCost {
  double Cycles = 0;
  Limit Bottleneck = Limit::Issue;
  /// The lanes that most of its arithmetic has.
  unsigned Width = 1;
  /// Machine instructions that only move lanes.
  double Shuffles = 0;
  /// Elements that are gathered or scattered.
  double Gathers = 0;
  /// Stores and reloads of values that do not fit in the registers.
  double Spills = 0;

  /// \p Body is one innermost loop.
  static TripCost of(const Code &Body, const Target &Machine,
                     const llvm::TargetTransformInfo &TTI);
};

} // namespace lanewise
