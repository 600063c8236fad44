// Turns a region's counts into scenarios, so that its candidates can be priced
// at the counts that a program really ran, beside those that the model expects.
#pragma once

#include "cost/Scenario.h"
#include "feedback/Counts.h"
#include "search/Decision.h"
#include "strategy/Strategies.h"

namespace lanewise {

/// What one run saw of a region.
struct Sighting {
  size_t Run;
  const RegionCounts *Counts;
  /// The mean trips of the loops inside it, outer ones first.
  llvm::SmallVector<std::pair<const llvm::Loop *, uint64_t>, 0> InnerTrips;
};

/// One for each of \p Runs in which the region \p Print ran. \p L is its loop,
/// if any, and \p Prints has the fingerprints of the function's loops.
llvm::SmallVector<Sighting, 0>
sightingsOf(llvm::ArrayRef<RunCounts> Runs, uint64_t Print, const llvm::Loop *L,
            const llvm::DenseMap<const llvm::Loop *, uint64_t> &Prints);

/// The part of a replay that is still good after LLVM's passes.
struct Replay {
  size_t Run;
  /// With the counts that ran.
  Surroundings Use;
  /// For each count, how many times too short it is: a trace has its limit.
  llvm::SmallVector<double, 0> Stretch;
  llvm::SmallVector<Seeds, 0> Scenarios;

  /// Adds a scenario for each count to \p Cases.
  Replay(const Analyses &A, const Region &R, const Proposals &All,
         Surroundings Expected, const Sighting &Seen,
         std::vector<Scenario> &Cases);

  /// The mean cycles of an entry, for code with the price \p Ours that leaves
  /// the counts that are not \p Taken to \p Theirs.
  RunPrice priceOf(const Estimate &Ours, CountRange Taken,
                   const Estimate &Theirs) const;
  /// Appends \p Cost, the price of \p C in this replay.
  void record(Candidate &C, Estimate Cost) const {
    C.InRuns.push_back(priceOf(Cost, {}, Cost));
    C.Replayed.push_back(std::move(Cost));
  }
};

} // namespace lanewise
