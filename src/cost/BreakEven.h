// Every count is somebody's only count, and every kind of data too. So a plan
// takes the counts at which it is not behind on any, and leaves the rest.
#pragma once

#include "cost/Estimate.h"
#include "plan/CountRange.h"

namespace lanewise {

/// How two candidates compare at one count.
struct Comparison {
  LikelyCount At;
  /// Our time over theirs, on ordinary data and on the data that suits us
  /// least.
  double Usual, Worst;
};

/// One for each of \p Use's counts.
llvm::SmallVector<Comparison, 0> compareCounts(const Estimate &Ours,
                                               const Estimate &Theirs,
                                               const Surroundings &Use);

/// Of the runs of counts without a loss that the model can tell, the one that
/// gains most. Nothing if there is no such count.
std::optional<CountRange> countsAhead(llvm::SmallVector<Comparison, 0> All);

/// The price of \p Ours with a test that leaves the other counts to \p Theirs.
Estimate sharedPrice(const Estimate &Ours, CountRange Taken,
                     const Estimate &Theirs, const Surroundings &Use,
                     const Profile &Cpu);

} // namespace lanewise
