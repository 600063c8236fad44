// Finds our best candidate for a region.
//
// Each candidate is emitted and priced, so the search is greedy: first the plan
// and its width, then the unroll factor, then the tail.
#pragma once

#include "analysis/Hints.h"
#include "cost/BreakEven.h"
#include "decide/Decision.h"
#include "decide/Importance.h"
#include "decide/Options.h"
#include "decide/Replay.h"
#include "emit/Arm.h"
#include "llvm/IR/PassManager.h"

namespace lanewise {

struct Offer {
  Surroundings Use;
  Importance Worth;
  /// To price LLVM's result on the same counts.
  llvm::SmallVector<Seeds, 0> Scenarios;
  llvm::SmallVector<Replay, 0> Replays;
  /// Scalar code first.
  llvm::SmallVector<Candidate, 0> Candidates;
  /// The best of them, or the one that is forced.
  Candidate Best;
  std::unique_ptr<Arm> Code;
  /// The region's count, if a test of it can leave short ones to LLVM's code.
  const llvm::SCEV *Count = nullptr;
  /// Whether the best plan has the fixed cost of strips, and no lead-in.
  bool StartsSlowly = false;
  bool FollowsPlanFile = false;
  /// Why there is no vector candidate, if so.
  std::optional<Refusal> Refused;
  /// As in Proposals.
  bool StreamsCross = false;
  /// As in Plan.
  llvm::SmallVector<llvm::Instruction *, 0> Regrouped;

  /// The counts that a plan with the price \p Ours should take from \p Theirs.
  BreakEven share(const Estimate &Ours, bool IsSlowToStart,
                  const Estimate &Theirs, const Target &Machine) const;
};

/// If the region was \p Seen to run, every candidate is priced, and at those
/// counts too. That does not change which is best.
llvm::Expected<Offer> search(const Analyses &A, const Region &R,
                             const Hints &Asked, Importance Worth,
                             const Options &Opts, Budget &Work,
                             llvm::FunctionAnalysisManager &FAM,
                             llvm::ArrayRef<Sighting> Seen);

/// Whether \p Ours is ahead by more than the model's error, and is not behind
/// on long counts.
bool isClearlyBetter(const Estimate &Ours, const Estimate &Theirs);

} // namespace lanewise
