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

Region Region::isolate(MemIntrinsic &Call, const Analyses &A) {
  BasicBlock *Before = Call.getParent();
  BasicBlock *Own = SplitBlock(Before, Call.getIterator(), &A.DT, &A.LI);
  BasicBlock *After =
      SplitBlock(Own, std::next(Call.getIterator()), &A.DT, &A.LI);
  A.SE.forgetBlockAndLoopDispositions();
  return {Before, {Own}, {After}, nullptr, &Call};
}

bool isShortCallCandidate(const Instruction &I, const Analyses &A) {
  // A function this small is little more than its fill or copy.
  constexpr unsigned SmallFunction = 24;
  const auto *Call = dyn_cast<MemIntrinsic>(&I);
  if (!Call || Call->isVolatile() || isa<Constant>(Call->getLength()) ||
      any_of(Call->args(),
             [](Value *V) { return isSpecialPointer(V->getType()); }) ||
      Call->getMetadata(LongCallTag) || A.isSanitized() ||
      !is_contained({Intrinsic::memset, Intrinsic::memcpy},
                    Call->getIntrinsicID()))
    return false;
  return A.LI.getLoopFor(I.getParent()) ||
         A.F.getInstructionCount() <= SmallFunction;
}

} // namespace lanewise
