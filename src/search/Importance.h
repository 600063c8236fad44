// How much a region is worth: how much code it may add, and how long a search.
//
// The loop that is all of its function deserves every trick. One of thirty, or
// one behind an unlikely branch, must gain much to be worth its size.
#pragma once

#include "analysis/Region.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"

namespace lanewise {

/// From a fifth to 1.
struct Importance {
  double Value = 1;
  /// How many times each instruction counts.
  double SizeWeight = 1;

  bool isMinor() const { return Value < 0.6; }
  /// Under a thirtieth of its function's time.
  bool isMarginal() const { return Value < 0.3; }
  /// The factor by which code of \p Uops must be faster than none.
  /// Unless \p InFull, a loop that is all of its function pays less.
  double surcharge(double Uops, bool InFull) const;
  /// Whether it pays to add \p Uops so as to take this \p Share of the time.
  bool paysFor(double Uops, double Share, bool IsNest) const;
};

/// Where a function is likely to spend its time.
class TimeShares {
public:
  explicit TimeShares(const Analyses &A);

  Importance of(const llvm::BasicBlock &Block) const;
  Importance of(const llvm::Loop &L) const;
  double timeIn(const llvm::BasicBlock &Block) const;

private:
  /// Loops of one parent that do the same work, as unrolling makes them.
  using Copies = std::pair<const llvm::Loop *, uint64_t>;

  static Copies copiesOf(const llvm::Loop &L);
  Importance ofTime(double Own) const;

  llvm::BranchProbabilityInfo Odds;
  llvm::BlockFrequencyInfo BFI;
  bool IsKernel;
  double SizeWeight;
  double Total = 0;
  llvm::DenseMap<Copies, double> TimeInCopies;
};

} // namespace lanewise
