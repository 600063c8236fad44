#include "emit/X86Conversions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace PatternMatch;

namespace lanewise {

/// 2^52 plus a whole number has that number in its low bits. Before AVX-512,
/// the back end takes two slow conversions.
static Value *toUnsignedWords(Builder &B, Value *Doubles) {
  unsigned Lanes = lanesOf(Doubles);
  Value *Whole = B.CreateUnaryIntrinsic(Intrinsic::trunc, Doubles);
  Value *Biased =
      B.CreateFAdd(Whole, ConstantFP::get(Whole->getType(), 0x1p52));
  return B.CreateTrunc(
      B.CreateBitCast(Biased, withLanes(B.getInt64Ty(), Lanes)),
      withLanes(B.getInt32Ty(), Lanes));
}

/// x86 rounds by adding just under a half, and then cuts off what a conversion
/// would cut off anyway.
static Value *nudged(Builder &B, Value *V) {
  APFloat Half(V->getType()->getScalarType()->getFltSemantics(), "0.5");
  Half.next(/*nextDown=*/true);
  Builder::FastMathFlagGuard Restore(B);
  B.clearFastMathFlags();
  return B.CreateFAdd(V,
                      B.CreateCopySign(ConstantFP::get(V->getType(), Half), V));
}

/// The clamp changes no defined result, and lets AVX2 pack whole registers.
static Value *toBytes(Builder &B, Value *Floats, bool Signed) {
  unsigned Lanes = lanesOf(Floats);
  Type *Ints = withLanes(B.getInt32Ty(), Lanes);
  Value *Whole = B.CreateFPToSI(Floats, Ints);
  Whole = B.CreateBinaryIntrinsic(
      Intrinsic::smax, Whole,
      ConstantInt::getSigned(Ints, Signed ? INT8_MIN : 0));
  Whole = B.CreateBinaryIntrinsic(
      Intrinsic::smin, Whole,
      ConstantInt::get(Ints, Signed ? INT8_MAX : UINT8_MAX));
  return B.CreateTrunc(Whole, withLanes(B.getInt8Ty(), Lanes));
}

Value *convertOnX86(Builder &B, unsigned Opcode, Value *From, Type *To,
                    const Target &Machine) {
  bool Signed = Opcode == Instruction::FPToSI;
  unsigned Lanes = lanesOf(From);
  if (!(Signed || Opcode == Instruction::FPToUI) || Lanes == 1 ||
      Machine.isAArch64())
    return nullptr;
  if (Value *X = nullptr;
      match(From, m_Intrinsic<Intrinsic::round>(m_Value(X))))
    From = nudged(B, X);
  bool AreDoubles = From->getType()->getScalarType()->isDoubleTy();
  if (!Signed && AreDoubles && To->isIntegerTy(32) &&
      Machine.has(Feature::Round) && !Machine.has(Feature::UnsignedConversion))
    return toUnsignedWords(B, From);
  if (!AreDoubles && To->isIntegerTy(8) &&
      Machine.suffers(Fault::SlowFloatsToBytes) &&
      8 * Lanes >= Machine.VectorBits)
    return toBytes(B, From, Signed);
  return B.CreateCast(static_cast<Instruction::CastOps>(Opcode), From,
                      withLanes(To, Lanes));
}

} // namespace lanewise
