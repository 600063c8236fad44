#include "cost/Weights.h"
#include "compat/Branches.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace lanewise {

void weighLoops(const Code &C, const Trace &T) {
  for (BasicBlock *Block : C.Blocks) {
    const Loop *L = C.Loops.getLoopFor(Block);
    auto *Branch = dyn_cast<CondBrInst>(Block->getTerminator());
    uint64_t Trips = L ? T.Trips.lookup(L->getHeader()) : 0;
    if (Trips == 0 || !Branch || !L->isLoopExiting(Block) ||
        hasBranchWeightMD(*Branch))
      continue;
    // The exits share the one way out.
    SmallVector<BasicBlock *> Exiting;
    L->getExitingBlocks(Exiting);
    SmallVector<uint32_t, 2> Weights{
        static_cast<uint32_t>(
            std::min<uint64_t>((Trips * Exiting.size()) - 1, UINT32_MAX)),
        1};
    if (!L->contains(Branch->getSuccessor(0)))
      std::swap(Weights[0], Weights[1]);
    setBranchWeights(*Branch, Weights, /*IsExpected=*/false);
  }
}

} // namespace lanewise
