#include "emit/DistanceSums.h"
#include "emit/Lanes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace PatternMatch;

namespace lanewise {

void fenceShortDistances(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    // Narrower lanes are widened to 32 bits.
    if (lanesOf(&I) != 2 || I.getType()->getScalarSizeInBits() > 32 ||
        !(match(&I, m_Intrinsic<Intrinsic::abs>()) ||
          match(&I, m_Sub(m_SMax(m_Value(), m_Value()), m_Value()))))
      continue;
    Builder B(&I);
    Type *Words = withLanes(B.getInt32Ty(), 2),
         *Floats = withLanes(B.getFloatTy(), 2);
    Value *Wide = B.CreateSExt(B.Insert(I.clone()), Words);
    Value *Fenced =
        B.CreateArithmeticFence(B.CreateBitCast(Wide, Floats), Floats);
    I.replaceAllUsesWith(
        B.CreateTrunc(B.CreateBitCast(Fenced, Words), I.getType()));
    I.eraseFromParent();
  }
}

} // namespace lanewise
