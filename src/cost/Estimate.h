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

/// The cycles of one entry with one count.
struct CountPrice {
  /// On ordinary data, and the same if its branches can be predicted.
  double Cycles = 0, Steady = 0;
  /// If each branch on the data always takes its cheapest way.
  double Quiet = 0;
  /// If each always takes its dearest, or goes at random.
  double Hardest = 0;
  /// What entering and leaving add, and the part of that which a count that
  /// never changes would have too.
  double EntryStalls = 0, ReloadStalls = 0;
  /// Whether the code leaves this count to another, whose price is included.
  bool Declines = false;

  void add(const CountPrice &Other, double Times = 1);
};

struct Estimate {
  /// For one entry: the weighted geometric mean over the likely counts, so that
  /// a gain counts by its ratio, on short counts and on long ones.
  double Cycles = 0;
  /// At the longest likely count, without the stalls of entering and leaving.
  double LongestCycles = 0;
  /// What it takes at that count just to stream from the second-level cache.
  double StreamingCycles = 0;
  llvm::SmallVector<CountPrice, 0> AtCount;
  Limit Bottleneck = Limit::Issue;
  /// By how much chains slow the innermost loops down.
  double LatencyOverThroughput = 1;
  /// Instructions, whether or not they run.
  double Size = 0;
  bool HasVectors = false;
  /// Whether it is of a plan that carries values, and so ends by folding lanes.
  bool HasCarries = false;
  /// As in LoopLimits, at the longest count.
  bool FailsToForward = false;
  bool IsReliable = true;

  /// For code that is as likely as not to leave the work to \p Fallback.
  void averageWith(const Estimate &Fallback);
  /// Lets \p New take the counts that it declines, in place of \p Old.
  void changeFallback(const Estimate &Old, const Estimate &New,
                      llvm::ArrayRef<LikelyCount> Counts);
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
