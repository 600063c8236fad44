#include "emit/MaskShifts.h"
#include "emit/Lanes.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise {

static bool takesZero(const ShuffleVectorInst &Shuffle, int Index) {
  auto Lanes = static_cast<int>(lanesOf(Shuffle.getOperand(0)));
  const auto *Source =
      Index < 0 ? nullptr
                : dyn_cast<Constant>(Shuffle.getOperand(Index / Lanes));
  const Constant *Lane =
      Source ? Source->getAggregateElement(Index % Lanes) : nullptr;
  return Lane && Lane->isNullValue();
}

void clearShiftedMasks(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
    // Whatever its order: the back end may ignore lanes until it is a shift.
    if (!Shuffle || !I.getType()->isIntOrIntVectorTy(1))
      continue;
    Builder B(Shuffle);
    SmallVector<int> Order(Shuffle->getShuffleMask());
    SmallVector<Constant *> Kept;
    for (int &Index : Order) {
      bool IsZero = takesZero(*Shuffle, Index);
      Kept.push_back(B.getInt1(!IsZero));
      Index = IsZero ? PoisonMaskElem : Index;
    }
    if (equal(Order, Shuffle->getShuffleMask()))
      continue;
    Value *Moved =
        B.CreateShuffleVector(I.getOperand(0), I.getOperand(1), Order);
    I.replaceAllUsesWith(
        B.CreateAnd(B.CreateFreeze(Moved), ConstantVector::get(Kept)));
    I.eraseFromParent();
  }
}

} // namespace lanewise
