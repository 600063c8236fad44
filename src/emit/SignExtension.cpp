#include "emit/SignExtension.h"
#include "emit/Lanes.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise {

static void spellOut(Instruction &I) {
  Value *Narrow = I.getOperand(0);
  unsigned Lanes = lanesOf(Narrow),
           From = Narrow->getType()->getScalarSizeInBits(),
           To = std::min(32U, I.getType()->getScalarSizeInBits());
  Builder B(&I);
  // The fence would spread one lane's poison to its neighbour.
  Value *Repeated =
      keepApart(B, permute(B, B.CreateFreeze(Narrow),
                           createReplicatedMask(To / From, Lanes)));
  Value *Wide = B.CreateAShr(
      B.CreateBitCast(Repeated, withLanes(B.getIntNTy(To), Lanes)), To - From);
  I.replaceAllUsesWith(
      B.CreateCast(cast<CastInst>(I).getOpcode(), Wide, I.getType()));
  I.eraseFromParent();
}

void spellOutSignExtensions(Function &F) {
  // A product of halves takes them as they are.
  auto Multiplies = [](const User *U) { return isa<MulOperator>(U); };
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<SExtInst, SIToFPInst>(I) &&
        is_contained({8U, 16U},
                     I.getOperand(0)->getType()->getScalarSizeInBits()) &&
        lanesOf(&I) * std::min(32U, I.getType()->getScalarSizeInBits()) >
            BlockBits &&
        none_of(I.users(), Multiplies))
      spellOut(I);
}

} // namespace lanewise
