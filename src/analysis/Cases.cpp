#include "analysis/Cases.h"
#include "analysis/LikelyStrides.h"
#include "analysis/SmallCounts.h"
#include "compat/Branches.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

StringRef CaseName::key() const {
  constexpr StringLiteral Keys[] = {"inner_count", "shift", "stride"};
  return Keys[static_cast<int>(What)];
}

/// Whether a plan could do what \p I does.
static bool isPlain(const Analyses &A, const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return isa<AssumeInst, NoAliasScopeDeclInst, PseudoProbeInst>(Call) ||
           (!Call->mayReadOrWriteMemory() && !Call->isConvergent() &&
            (isa<IntrinsicInst>(Call) || A.Identities.addressArgument(Call) ||
             !VFDatabase::getMappings(*Call).empty()));
  return !I.isVolatile() && !I.isAtomic() && !isa<AllocaInst>(I) &&
         !I.getType()->isVectorTy() && (!I.isTerminator() || isBranch(&I));
}

SmallVector<Case, 0> likelyCases(const Analyses &A, const Loop &L) {
  if (!L.isLoopSimplifyForm() ||
      !all_of(L.blocks(), [&](const BasicBlock *Block) {
        return !Block->hasAddressTaken() &&
               all_of(*Block, [&](auto &I) { return isPlain(A, I); });
      }))
    return {};
  return L.isInnermost() ? likelyStrides(A, L) : likelySmallCounts(A, L);
}

} // namespace lanewise
