#include "emit/ByteSplats.h"
#include "emit/Lanes.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise {

void fenceByteSplats(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Splat = dyn_cast<ShuffleVectorInst>(&I);
    if (!Splat || !I.getType()->isIntOrIntVectorTy(8) || lanesOf(&I) < 64 ||
        getSplatIndex(Splat->getShuffleMask()) <= 0)
      continue;
    Builder B(Splat);
    I.replaceAllUsesWith(keepApart(B, B.Insert(I.clone())));
    I.eraseFromParent();
  }
}

} // namespace lanewise
