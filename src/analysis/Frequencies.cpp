#include "analysis/Frequencies.h"
#include "analysis/Analyses.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/SizeOpts.h"

using namespace llvm;

namespace lanewise {

Frequencies Frequencies::of(const Analyses &A) {
  Frequencies Result;
  if (!A.F.hasProfileData())
    return Result;
  ProfileSummaryInfo Summary(*A.F.getParent());
  BranchProbabilityInfo Odds(A.F, A.LI, &A.TLI, &A.DT);
  BlockFrequencyInfo Runs(A.F, Odds, A.LI);
  // The same blocks for which LLVM's vectorizer holds back.
  for (const BasicBlock &Block : A.F)
    if (shouldOptimizeForSize(&Block, &Summary, &Runs, PGSOQueryType::IRPass))
      Result.Cold.insert(&Block);

  for (const Loop *L : A.LI.getLoopsInPreorder()) {
    if (hasVectorizeTransformation(L) == TM_ForcedByUser ||
        !all_of(L->blocks(),
                [&](const BasicBlock *Block) { return Result.isCold(Block); }))
      Result.Cold.erase(L->getHeader());
    // The odds in a loop that never ran are LLVM's guesses.
    const BasicBlock *Preheader = L->getLoopPreheader();
    if (!Preheader || Runs.getBlockProfileCount(L->getHeader()) == 0)
      continue;
    Result.Trips[L] = std::clamp<uint64_t>(
        divideNearest(
            Runs.getBlockFreq(L->getHeader()).getFrequency(),
            std::max<uint64_t>(1, Runs.getBlockFreq(Preheader).getFrequency())),
        1, UINT32_MAX);
  }
  return Result;
}

} // namespace lanewise
