#include "emit/Scaled.h"
#include "emit/Primitives.h"

using namespace llvm;

namespace lanewise {

static Value *byDefinition(Builder &B, const Scaled &What, Value *X, Value *Y) {
  unsigned Bits = X->getType()->getScalarSizeInBits();
  Type *Wide = X->getType()->getExtendedType();
  Value *Left = B.CreateIntCast(X, Wide, What.IsSigned);
  Value *Exact = B.CreateBinOp(What.Combine, Left,
                               B.CreateIntCast(Y, Wide, What.IsSigned));
  if (What.Rounds)
    Exact = B.CreateAdd(Exact, ConstantInt::get(Wide, What.bias(Bits)));
  return B.CreateTrunc(B.CreateLShr(Exact, What.shift(Bits)), X->getType());
}

/// x + y is 2 * (x & y) + (x ^ y), and also 2 * (x | y) - (x ^ y).
static Value *halveByBits(Builder &B, const Scaled &What, Value *X, Value *Y) {
  Value *Odd = B.CreateXor(X, Y);
  Value *Half = What.IsSigned ? B.CreateAShr(Odd, 1) : B.CreateLShr(Odd, 1);
  return What.Rounds ? B.CreateSub(B.CreateOr(X, Y), Half)
                     : B.CreateAdd(B.CreateAnd(X, Y), Half);
}

Value *emitScaled(Builder &B, const Scaled &What, Value *X, Value *Y,
                  const Target &Machine) {
  unsigned Lanes = lanesOf(X), Bits = X->getType()->getScalarSizeInBits();
  if (Lanes == 1)
    return byDefinition(B, What, X, Y);
  if (!Machine.has(What.Instruction))
    return (What.Combine == Instruction::Add ? halveByBits
                                             : byDefinition)(B, What, X, Y);
  unsigned Whole = alignTo(Lanes, BlockBits / Bits);
  Value *Left = resize(B, X, Whole);
  return resize(
      B, applyInBlocks(B, What.Instruction, Left, resize(B, Y, Whole), Machine),
      Lanes);
}

} // namespace lanewise
