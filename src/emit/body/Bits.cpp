// The bits of a bitmap as a mask: see strategy/memory/Bitmaps.cpp.
#include "emit/Primitives.h"
#include "emit/body/Body.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;
using namespace PatternMatch;

namespace lanewise {

/// The width that most of the work on a mask has.
static unsigned usualLaneBits(const Plan &P) {
  int64_t Bytes = 8;
  for (NodeId Id : P.liveNodes())
    if (P[Id].isAccess() && !P[Id].route<MemoryUse::Repeating>())
      Bytes = std::min(Bytes, P.bytesOf(Id));
  return 8 * Bytes;
}

/// For each lane, the bit of \p Word that \p Places names.
static Value *spreadBits(Builder &B, Value *Word, ArrayRef<int> Places,
                         unsigned LaneBits, const Target &Machine) {
  unsigned Lanes = Places.size();
  if (Machine.has(Feature::MaskRegisters) && is_sorted(Places))
    return B.CreateBitCast(Word, withLanes(B.getInt1Ty(), Lanes));
  Type *Lane = B.getIntNTy(LaneBits);
  unsigned Pieces = std::max(1U, Lanes / LaneBits);
  Value *Cut =
      B.CreateBitCast(B.CreateZExt(Word, B.getIntNTy(Pieces * LaneBits)),
                      withLanes(Lane, Pieces));
  Value *Spread = permute(B, Cut, map_to_vector(Places, [&](int Place) {
                            return Place / static_cast<int>(LaneBits);
                          }));
  Constant *Own =
      ConstantVector::get(map_to_vector(Places, [&](int Place) -> Constant * {
        return B.getInt(APInt::getOneBitSet(LaneBits, Place % LaneBits));
      }));
  return B.CreateICmpEQ(B.CreateAnd(Spread, Own), Own);
}

Value *Body::originOf(const Node &N, Affine Position, unsigned Shift,
                      int64_t Bytes) {
  Builder &At = E.Once.B;
  auto AtFirst = [&](auto &Self, NodeId Id) -> Value * {
    if (P[Id].Uniform)
      return E.Once.uniform(Id);
    if (P[Id].Kind == Op::Induction)
      return E.Once.expand(P[Id].Form.Start);
    return apply(At, P[Id],
                 map_to_vector(P[Id].Operands,
                               [&](NodeId In) { return Self(Self, In); }),
                 1, E.A.Machine);
  };
  Value *First = AtFirst(AtFirst, N.Operands.back());
  Value *Elements = At.CreateLShr(
      At.CreateZExt(E.Once.expand(Position.Start), At.getInt64Ty()), Shift);
  return At.CreatePtrAdd(First, At.CreateMul(Elements, At.getInt64(-Bytes)));
}

Value *Body::bitsAsFlags(const Node &N) {
  const Node &Load = P[N.Operands[0]];
  const auto &Way = *Load.route<MemoryUse::Repeating>();
  bool HighFirst = std::get<BitOrder>(N.Own).HighFirst,
       Falls = smallConstant(Way.Position.Step) < 0;
  unsigned Bits = Load.Ty->getIntegerBitWidth();
  if (Active || W.Lanes < 8) {
    Value *Places = B.CreateAnd(
        B.CreateZExtOrTrunc(inductionFrom({.Form = Way.Position}, W.First),
                            withLanes(Load.Ty, W.Lanes)),
        Bits - 1);
    return B.CreateTrunc(
        B.CreateLShr(vector(N.Operands[0]),
                     HighFirst ? B.CreateXor(Places, Bits - 1) : Places),
        withLanes(N.Ty, W.Lanes));
  }
  IntegerType *Ty = B.getIntNTy(W.Lanes);
  auto PositionOf = [&](Value *First, unsigned Lane) {
    return E.Once.evaluate(B, Way.Position,
                           B.CreateAdd(First, B.getInt64(Lane)));
  };
  unsigned Lowest = Falls ? W.Lanes - 1 : 0;
  Value *Place = B.CreateZExt(PositionOf(W.First, Lowest), B.getInt64Ty());
  Value *Address =
      B.CreatePtrAdd(originOf(Load, Way.Position, Way.Shift, Bits / 8),
                     B.CreateLShr(Place, 3));
  // Bits that no lane wants may never have been set.
  Value *Word = B.CreateFreeze(B.CreateAlignedLoad(Ty, Address, Align(1)));
  Value *Skipped = hoisted([&] {
    Value *First = PositionOf(W.Loop ? W.Loop->Begin : W.First, Lowest);
    return B.CreateAnd(B.CreateZExtOrTrunc(First, Ty), 7);
  });
  // Strips start anywhere, and other loops at a multiple of their lanes.
  if (W.Loop && !P.Strip && !Falls &&
      E.A.SE.getMinTrailingZeros(Way.Position.Start) >= 3)
    Skipped = ConstantInt::get(Ty, 0);
  bool IsSwapped = false;
  if (!match(Skipped, m_Zero())) { // The last few bits are in one more byte.
    Value *Offset = hoisted([&] {
      return B.CreateLShr(B.CreateAdd(B.CreateZExt(Skipped, B.getInt64Ty()),
                                      B.getInt64(W.Lanes - 1)),
                          3);
    });
    Value *Last =
        B.CreateZExt(B.CreateFreeze(B.CreateLoad(
                         B.getInt8Ty(), B.CreatePtrAdd(Address, Offset))),
                     Ty);
    IsSwapped = HighFirst && W.Lanes > 8;
    if (IsSwapped)
      Word = B.CreateUnaryIntrinsic(Intrinsic::bswap, Word);
    Word =
        HighFirst
            ? B.CreateIntrinsic(Ty, Intrinsic::fshl,
                                {Word, B.CreateShl(Last, W.Lanes - 8), Skipped})
            : B.CreateIntrinsic(Ty, Intrinsic::fshr, {Last, Word, Skipped});
  }
  int Flipped = !HighFirst ? 0 : IsSwapped ? static_cast<int>(W.Lanes) - 1 : 7;
  auto Places = map_to_vector(seq(static_cast<int>(W.Lanes)),
                              [&](int Lane) { return Lane ^ Flipped; });
  Value *Rising = spreadBits(B, Word, Places, usualLaneBits(P), E.A.Machine);
  Value *Mask = Falls ? reverseLanes(B, Rising) : Rising;
  MaskBits[Mask] = Word;
  return Mask;
}

Value *Body::countBits(NarrowTerm Term) {
  const APInt *Other = P.constantOf(Term.Second);
  if (Term.Kind != NarrowTerm::Form::Distance || !Other || !Other->isZero())
    return nullptr;
  Value *Mask = nullptr, *Ones = vector(Term.First);
  if (!match(Ones, m_CombineOr(m_ZExt(m_Value(Mask)),
                               m_Select(m_Value(Mask), m_One(), m_Zero()))) ||
      !MaskBits.contains(Mask))
    return nullptr;
  return B.CreateUnaryIntrinsic(Intrinsic::ctpop, MaskBits.at(Mask));
}

} // namespace lanewise
