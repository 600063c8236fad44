#include "cost/Weights.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace lanewise {

void weighLoops(const Code &C, const Trace &T) {
  for (BasicBlock *Block : C.Blocks) {
    const Loop *L = C.Loops.getLoopFor(Block);
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    uint64_t Trips = L ? T.Trips.lookup(L->getHeader()) : 0;
    if (Trips == 0 || !Branch || !L->isLoopExiting(Block) ||
        hasBranchWeightMD(*Branch))
      continue;
    // The exits share the one way out.
    SmallVector<BasicBlock *> Exiting;
    L->getExitingBlocks(Exiting);
    SmallVector<uint64_t, 2> Weights{(Trips * Exiting.size()) - 1, 1};
    if (!L->contains(Branch->getSuccessor(0)))
      std::swap(Weights[0], Weights[1]);
    setFittedBranchWeights(*Branch, Weights, /*IsExpected=*/false);
  }
}

} // namespace lanewise
