#include "emit/Scaled.h"
#include "emit/Primitives.h"
#include "llvm/Analysis/VectorUtils.h"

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

/// The exact products of the low 32 bits of each 64.
static Value *multiplyLowHalves(Builder &B, Value *X, Value *Y, bool IsSigned,
                                const Target &Machine) {
  auto Low = [&](Value *V) {
    if (Machine.isAArch64())
      return B.CreateZExt(
          B.CreateTrunc(V, V->getType()->getWithNewBitWidth(32)), V->getType());
    return IsSigned ? B.CreateAShr(B.CreateShl(V, 32), 32)
                    : B.CreateAnd(V, UINT32_MAX);
  };
  Value *Left = Low(X);
  return B.CreateMul(Left, Low(Y));
}

/// The upper half of a signed product, from that of the unsigned one.
static Value *withSigns(Builder &B, Value *High, Value *X, Value *Y) {
  auto IfNegative = [&](Value *Test, Value *V) {
    return B.CreateAnd(B.CreateSExt(B.CreateIsNeg(Test), V->getType()), V);
  };
  Value *Less = B.CreateSub(High, IfNegative(X, Y));
  return B.CreateSub(Less, IfNegative(Y, X));
}

/// x86 multiplies every other lane of 32 bits.
static Value *highProductOfWords(Builder &B, Value *X, Value *Y, bool IsSigned,
                                 const Target &Machine) {
  int Lanes = static_cast<int>(lanesOf(X));
  bool Direct = IsSigned && Machine.has(Feature::WordProduct);
  auto Products = [&](bool Odd) {
    auto Pairs = [&](Value *V) {
      // A lane that is poison would spoil its neighbour.
      V = B.CreateFreeze(V);
      if (Odd)
        V = permute(
            B, V, map_to_vector(seq(Lanes), [](int Lane) { return Lane | 1; }));
      return B.CreateBitCast(V, withLanes(B.getInt64Ty(), Lanes / 2));
    };
    Value *Left = Pairs(X);
    Value *Right =
        getSplatValue(Y) ? B.CreateBitCast(Y, Left->getType()) : Pairs(Y);
    return multiplyLowHalves(B, Left, Right, Direct, Machine);
  };
  Value *Even =
      B.CreateBitCast(B.CreateLShr(Products(false), 32), X->getType());
  Value *High =
      B.CreateShuffleVector(Even, B.CreateBitCast(Products(true), X->getType()),
                            map_to_vector(seq(Lanes), [&](int Lane) {
                              return Lane + (Lane % 2 * Lanes);
                            }));
  return IsSigned && !Direct ? withSigns(B, High, X, Y) : High;
}

/// No machine has these, so they are made of four products of halves.
static Value *highProductOfLongs(Builder &B, Value *X, Value *Y, bool IsSigned,
                                 const Target &Machine) {
  auto Times = [&](Value *Left, Value *Right) {
    return multiplyLowHalves(B, Left, Right, /*IsSigned=*/false, Machine);
  };
  auto PlusCarry = [&](Value *V, Value *Below) {
    return B.CreateAdd(V, B.CreateLShr(Below, 32));
  };
  Value *HighX = B.CreateLShr(X, 32), *HighY = B.CreateLShr(Y, 32);
  Value *Lowest = Times(X, Y);
  Value *First = PlusCarry(Times(HighX, Y), Lowest);
  Value *Other = Times(X, HighY);
  Value *Second = B.CreateAdd(Other, B.CreateAnd(First, UINT32_MAX));
  Value *High = PlusCarry(PlusCarry(Times(HighX, HighY), First), Second);
  return IsSigned ? withSigns(B, High, X, Y) : High;
}

Value *emitScaled(Builder &B, const Scaled &What, Value *X, Value *Y,
                  const Target &Machine) {
  unsigned Lanes = lanesOf(X), Bits = X->getType()->getScalarSizeInBits();
  if (Lanes == 1)
    return byDefinition(B, What, X, Y);
  if (What.Combine == Instruction::Mul && Bits == 64)
    return highProductOfLongs(B, X, Y, What.IsSigned, Machine);
  if (What.Combine == Instruction::Mul && Bits == 32)
    return Machine.isX86() && Lanes % 4 == 0
               ? highProductOfWords(B, X, Y, What.IsSigned, Machine)
               : byDefinition(B, What, X, Y);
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
