// The cost model. It sees only IR, so it prices our plans, LLVM's and scalar
// code alike.
//
// A loop's trip takes as long as its tightest limit: a kind of pipe, the issue
// width, a carried chain, or a level of memory. Stalls come on top. The largest
// term is the explanation. (The structure is Facile's: arXiv 2310.13212.)
#pragma once

#include "analysis/Surroundings.h"
#include "cost/Trace.h"
#include "cost/Uops.h"

namespace lanewise {

struct Estimate {
  /// For one entry: the weighted geometric mean over the likely counts, so that
  /// a gain counts by its ratio, on short counts and on long ones.
  double Cycles = 0;
  /// At the longest likely count, without the stalls of entering and leaving.
  double LongestCycles = 0;
  /// The same, for each of the counts.
  llvm::SmallVector<double, 0> EachCount;
  /// For each count, those stalls; and the part of EachCount that goes away if
  /// the branches on the data can be predicted.
  llvm::SmallVector<double, 0> EntryStalls, DataStalls;
  Limit Bottleneck = Limit::Issue;
  /// Instructions, whether or not they run.
  double Size = 0;
  bool HasVectors = false;
  bool IsReliable = true;

  /// For code that is as likely as not to leave the work to \p Fallback.
  void averageWith(const Estimate &Fallback);
  /// Sets Cycles and LongestCycles from the figures for each of \p Counts.
  void summarize(llvm::ArrayRef<LikelyCount> Counts);
};

/// \p Scenarios has the seeds for each of \p Use's counts. Code that can
/// decline needs the price of its \p Fallback.
Estimate estimate(const Code &C, llvm::ArrayRef<Seeds> Scenarios,
                  const Surroundings &Use, const Target &Machine,
                  const llvm::TargetTransformInfo &TTI,
                  const Estimate *Fallback = nullptr);

} // namespace lanewise
