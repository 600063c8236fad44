#include "analysis/Region.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise {

Region Region::of(Loop &L) {
  Region Result{.Preheader = L.getLoopPreheader(), .TheLoop = &L};
  Result.Blocks.assign(L.block_begin(), L.block_end());
  L.getUniqueExitBlocks(Result.Exits);
  return Result;
}

Region Region::isolate(Instruction &First, BasicBlock::iterator End,
                       const Analyses &A) {
  BasicBlock *Before = First.getParent();
  BasicBlock *Own = SplitBlock(Before, First.getIterator(), &A.DT, &A.LI);
  BasicBlock *After = SplitBlock(End->getParent(), End, &A.DT, &A.LI);
  A.SE.forgetBlockAndLoopDispositions();
  return {Before, {Own}, {After}};
}

Region Region::isolate(MemIntrinsic &Call, const Analyses &A) {
  Region Own = isolate(Call, std::next(Call.getIterator()), A);
  Own.Call = &Call;
  return Own;
}

DebugLoc Region::location() const {
  if (TheLoop)
    return TheLoop->getStartLoc();
  // A call is all of its block, and most other statements end with a store.
  for (BasicBlock *Block : reverse(Blocks))
    if (Instruction *Last = Block->getTerminator()->getPrevNode();
        Last && !isa<PHINode>(Last))
      return Last->getDebugLoc();
  return {};
}

bool isShortCallCandidate(const Instruction &I, const Analyses &A) {
  // A function this small is little more than its fill or copy.
  constexpr unsigned SmallFunction = 24;
  const auto *Call = dyn_cast<MemIntrinsic>(&I);
  if (!Call || Call->isVolatile() || isa<Constant>(Call->getLength()) ||
      any_of(Call->args(),
             [](Value *V) { return isSpecialPointer(V->getType()); }) ||
      Call->getMetadata(LongCallTag) || A.checksReads() ||
      !is_contained({Intrinsic::memset, Intrinsic::memcpy},
                    Call->getIntrinsicID()))
    return false;
  return A.LI.getLoopFor(I.getParent()) ||
         A.F.getInstructionCount() <= SmallFunction;
}

} // namespace lanewise
