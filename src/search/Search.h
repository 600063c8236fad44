// Finds our best candidate for a region.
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
  /// The same for loops that have the same code, plans and surroundings; 0 for
  /// a region that is to be decided on its own.
  uint64_t Likeness = 0;
  /// Scalar code first.
  llvm::SmallVector<Candidate, 0> Candidates;
  /// The best of them, or the one that is forced.
  Candidate Best;
  Recipe How;
  std::unique_ptr<Arm> Code;
  /// If not, there is Code only where LLVM's is to be priced all the same.
  bool MayWin = true;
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
  /// Whether it starts with scalar iterations, and so knows itself which counts
  /// are too short.
  bool HasLeadIn = false;
  /// For a version, how likely its case is.
  std::optional<double> VersionChance;
  /// It leaves shorter counts to the code that it bypasses.
  uint64_t LeastCount = 0;
};

/// If the region was \p Seen to run, every candidate is priced, and at those
/// counts too. That does not change which is best. A loop whose Likeness
/// \p IsDecided gets an offer without candidates.
llvm::Expected<Offer>
search(const Analyses &A, const Region &R, const Hints &Asked, Importance Worth,
       const Options &Opts, Budget &Work, llvm::FunctionAnalysisManager &FAM,
       llvm::ArrayRef<Sighting> Seen,
       llvm::function_ref<bool(uint64_t)> IsDecided = nullptr);

} // namespace lanewise
