#include "emit/Divisions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace lanewise {

static Value *asFloats(Builder &B, unsigned Opcode, Value *Dividend,
                       Value *Divisor) {
  constexpr unsigned MostBitsInFloat = 22;
  Type *Ty = Dividend->getType();
  const DataLayout &DL = B.GetInsertBlock()->getDataLayout();
  bool IsSigned = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  unsigned Bits = IsSigned
                      ? ComputeMaxSignificantBits(Dividend, DL)
                      : computeKnownBits(Dividend, DL).countMaxActiveBits();
  Type *Word = Ty->getWithNewBitWidth(32),
       *Real = Ty->getWithNewType(Bits <= MostBitsInFloat ? B.getFloatTy()
                                                          : B.getDoubleTy());
  // Signed conversions are the cheap ones.
  auto FitsSigned = [&](Value *V) {
    return IsSigned || Ty != Word || isKnownNonNegative(V, DL);
  };
  auto ToReal = [&](Value *V) {
    Value *Wide = B.CreateIntCast(V, Word, IsSigned);
    return FitsSigned(V) ? B.CreateSIToFP(Wide, Real)
                         : B.CreateUIToFP(Wide, Real);
  };
  Value *Above = ToReal(Dividend);
  Value *Ratio = B.CreateFDiv(Above, ToReal(Divisor));
  Value *Quotient =
      B.CreateTrunc(FitsSigned(Dividend) ? B.CreateFPToSI(Ratio, Word)
                                         : B.CreateFPToUI(Ratio, Word),
                    Ty);
  return Opcode == Instruction::SDiv || Opcode == Instruction::UDiv
             ? Quotient
             : B.CreateSub(Dividend, B.CreateMul(Quotient, Divisor));
}

void divideAsFloats(Function &F, const Target &Machine) {
  if (Machine.HasSve)
    return;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (I.isIntDivRem() && I.getType()->isVectorTy() &&
        I.getType()->getScalarSizeInBits() <= 32 &&
        !isa<Constant>(I.getOperand(1))) {
      Builder B(&I);
      I.replaceAllUsesWith(
          asFloats(B, I.getOpcode(), I.getOperand(0), I.getOperand(1)));
      I.eraseFromParent();
    }
}

} // namespace lanewise
