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

/// One step of long division, which gives 32 bits of a quotient and leaves the
/// remainder in \p Rest. The divisor has its top bit set.
static Value *nextDigit(Builder &B, Value *&Rest, Value *Divisor) {
  Value *High = B.CreateLShr(Divisor, 32),
        *Low = B.CreateAnd(Divisor, UINT32_MAX);
  // This guess is too large by at most two.
  Value *Guess = B.CreateUDiv(Rest, High);
  Value *Have = B.CreateShl(B.CreateSub(Rest, B.CreateMul(Guess, High)), 32),
        *Need = B.CreateMul(Guess, Low);
  Value *IsFarOff = B.CreateICmpUGT(B.CreateSub(Need, Have), Divisor);
  Value *Excess = B.CreateSelect(IsFarOff, B.getInt64(2), B.getInt64(1));
  Value *Digit = B.CreateSub(Guess, B.CreateSelect(B.CreateICmpUGT(Need, Have),
                                                   Excess, B.getInt64(0)));
  Value *Shifted = B.CreateShl(Rest, 32);
  Rest = B.CreateSub(Shifted, B.CreateMul(Digit, Divisor));
  return Digit;
}

Value *emitFraction(Builder &B, Value *X, Value *Y) {
  Type *Ty = X->getType();
  unsigned Bits = Ty->getIntegerBitWidth();
  // It may be computed ahead of the test of its divisor.
  Y = B.CreateBinaryIntrinsic(Intrinsic::umax, B.CreateFreeze(Y),
                              ConstantInt::get(Ty, 1));
  if (Bits < 64) {
    Type *Wide = Ty->getExtendedType();
    Value *Above = B.CreateShl(B.CreateZExt(X, Wide), Bits);
    return B.CreateTrunc(B.CreateUDiv(Above, B.CreateZExt(Y, Wide)), Ty);
  }
  // A division of 128 bits would be a call, to a library that may not be there.
  Value *Spare = B.CreateBinaryIntrinsic(Intrinsic::ctlz, Y, B.getFalse());
  Value *Rest = B.CreateShl(X, Spare), *Divisor = B.CreateShl(Y, Spare);
  Value *High = B.CreateShl(nextDigit(B, Rest, Divisor), 32);
  return B.CreateOr(High, nextDigit(B, Rest, Divisor));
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
