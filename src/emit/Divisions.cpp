#include "emit/Divisions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace lanewise {

Value *divideAsFloats(Builder &B, unsigned Opcode, Value *Dividend,
                      Value *Divisor, const Target &Machine) {
  constexpr unsigned MostBitsInFloat = 22;
  Type *Ty = Dividend->getType();
  if (!Ty->isVectorTy() || Ty->getScalarSizeInBits() > 32 ||
      isa<Constant>(Divisor) || Machine.HasSve)
    return nullptr;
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

} // namespace lanewise
