// Finds our best candidate for a region.
//
// Each candidate is emitted and priced, so the search is greedy: first the plan
// and its width, then the unroll factor, then the tail.
#pragma once

#include "analysis/Hints.h"
#include "search/Decision.h"
#include "search/Importance.h"
#include "search/Recipe.h"
#include "search/Scales.h"

namespace lanewise {

/// Prices at the counts between the likely ones.
struct Sweep {
  Terms On;
  Estimate Scalar, Best;
};

struct Offer {
  Terms On;
  Importance Worth;
  llvm::SmallVector<Replay, 0> Replays;
  /// Scalar code first.
  llvm::SmallVector<Candidate, 0> Candidates;
  /// The best of them, or the one that is forced.
  Candidate Best;
  Recipe How;
  std::unique_ptr<Arm> Code;
  /// Whether a test of the count can leave some to LLVM's code.
  bool SharesCounts = false;
  std::optional<Sweep> Between;
  bool FollowsPlanFile = false;
  /// Why there is no vector candidate, if so.
  std::optional<Refusal> Refused;
  /// As in Proposals.
  bool StreamsCross = false;
  /// As in Plan.
  bool IsBet = false, IsNest = false;
  /// For a version of a nest, how likely its count is.
  std::optional<double> VersionChance;
};

/// If the region was \p Seen to run, every candidate is priced, and at those
/// counts too. That does not change which is best.
llvm::Expected<Offer> search(const Analyses &A, const Region &R,
                             const Hints &Asked, Importance Worth,
                             const Options &Opts, Budget &Work,
                             llvm::FunctionAnalysisManager &FAM,
                             llvm::ArrayRef<Sighting> Seen);

} // namespace lanewise
