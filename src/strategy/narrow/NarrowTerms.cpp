#include "strategy/narrow/NarrowTerms.h"
#include "compat/Containers.h"
#include "plan/Folding.h"
#include "strategy/narrow/Narrower.h"

using namespace llvm;

namespace lanewise {

using enum NarrowTerm::Form;

/// \p Id in \p Bits bits, which are enough for its value.
static std::optional<NodeId> exactly(Plan &P, Ranges &Range, NodeId Id,
                                     unsigned Bits, bool Signed) {
  if (!(Signed ? Range.fitsSigned(Id, Bits) : Range.fitsUnsigned(Id, Bits)))
    return std::nullopt;
  return Narrower(P, Range, IntegerType::get(P[Id].Ty->getContext(), Bits))
      .narrow(Id, Bits);
}

/// \p Id without the extensions that keep its value.
static NodeId unextended(const Plan &P, Ranges &Range, NodeId Id) {
  while (P[Id].is(Instruction::SExt) ||
         (P[Id].is(Instruction::ZExt) &&
          Range.of(P[Id].Operands[0]).isAllNonNegative()))
    Id = P[Id].Operands[0];
  return Id;
}

/// The operands of \p Id in \p Bits bits, as a term of the form \p Kind.
static std::optional<NarrowTerm> bothExactly(Plan &P, Ranges &Range, NodeId Id,
                                             unsigned Bits,
                                             NarrowTerm::Form Kind) {
  if (P[Id].Ty->getIntegerBitWidth() < 2 * Bits)
    return std::nullopt;
  NodeId Left = P[Id].Operands[0], Right = P[Id].Operands[1];
  if (Kind == MixedProduct && !Range.fitsUnsigned(Left, Bits))
    std::swap(Left, Right);
  std::optional<NodeId> First =
      exactly(P, Range, Left, Bits, /*Signed=*/Kind == SignedProduct);
  std::optional<NodeId> Second =
      exactly(P, Range, Right, Bits,
              /*Signed=*/Kind == SignedProduct || Kind == MixedProduct);
  return First && Second ? std::optional(NarrowTerm{*First, *Second, Kind})
                         : std::nullopt;
}

Pieces asBytes(Plan &P, Ranges &Range, NodeId Id) {
  if (NodeId Core = unextended(P, Range, Id);
      P[Core].What.Intrinsic == Intrinsic::abs &&
      P[P[Core].Operands[0]].is(Instruction::Sub))
    if (auto Difference =
            bothExactly(P, Range, P[Core].Operands[0], 8, Distance))
      return {*Difference};
  if (std::optional<NodeId> Byte = exactly(P, Range, Id, 8, /*Signed=*/false))
    return {{*Byte, P.constant(P[*Byte].Ty, 0), Distance}};
  return {};
}

Pieces asMixedBytes(Plan &P, Ranges &Range, NodeId Id) {
  if (NodeId Core = unextended(P, Range, Id); P[Core].is(Instruction::Mul))
    if (auto Product = bothExactly(P, Range, Core, 8, MixedProduct))
      return {*Product};
  return {};
}

/// u * s  =  (u - 32768) * s  +  -32768 * ~s  +  -32768,  for an unsigned word
/// u and a signed one s.
static Pieces asMixedWords(Plan &P, Ranges &Range, NodeId Product) {
  std::optional<NarrowTerm> Mixed =
      bothExactly(P, Range, Product, 16, MixedProduct);
  if (!Mixed)
    return {};
  Type *Ty = P[Mixed->First].Ty;
  NodeId Bias = P.constant(Ty, INT16_MIN), Ones = P.constant(Ty, -1);
  NodeId Centred = P.compute({Instruction::Xor}, Ty, {Mixed->First, Bias});
  NodeId Inverse = P.compute({Instruction::Xor}, Ty, {Mixed->Second, Ones});
  return {{Centred, Mixed->Second, SignedProduct},
          {Inverse, Bias, SignedProduct},
          {Bias, P.constant(Ty, 1), SignedProduct}};
}

Pieces asWords(Plan &P, Ranges &Range, NodeId Id) {
  Type *Ty = Type::getInt16Ty(P[Id].Ty->getContext());
  // A pair of products may wrap in 32 bits, which only a 32-bit sum forgives.
  bool PairFits = P[Id].Ty->isIntegerTy(32) || Range.fitsSigned(Id, 31);
  if (NodeId Core = unextended(P, Range, Id);
      P[Core].is(Instruction::Mul) && PairFits)
    if (auto Product = bothExactly(P, Range, Core, 16, SignedProduct))
      return {*Product};
  if (std::optional<NodeId> Word = exactly(P, Range, Id, 16, /*Signed=*/true))
    return {{*Word, P.constant(Ty, 1), SignedProduct}};
  // An unsigned word less 32768 is a signed one. A second term restores that.
  if (std::optional<NodeId> Word =
          exactly(P, Range, Id, 16, /*Signed=*/false)) {
    NodeId Bias = P.constant(Ty, INT16_MIN);
    return {{P.compute({Instruction::Xor}, Ty, {*Word, Bias}),
             P.constant(Ty, 1), SignedProduct},
            {Bias, P.constant(Ty, -1), SignedProduct}};
  }
  return P[Id].is(Instruction::Mul) && P[Id].Ty->isIntegerTy(32)
             ? asMixedWords(P, Range, Id)
             : Pieces();
}

Pieces asDoubleWords(Plan &P, Ranges &Range, NodeId Id) {
  if (P[Id].is(Instruction::Mul))
    for (NarrowTerm::Form Kind : {UnsignedProduct, SignedProduct})
      if (auto Product = bothExactly(P, Range, Id, 32, Kind))
        return {*Product};
  if (std::optional<NodeId> Whole = exactly(P, Range, Id, 32, /*Signed=*/false))
    return {{*Whole, P.constant(P[*Whole].Ty, 1), UnsignedProduct}};
  return {};
}

/// The magnitude of \p Id, if that is a difference of numbers of \p Bits bits.
/// The back end makes a uabd or an sabd of it.
static std::optional<NodeId> magnitudeOf(Plan &P, Ranges &Range, NodeId Id,
                                         unsigned Bits) {
  Id = unextended(P, Range, Id);
  for (bool Signed : {false, true})
    if (auto Sides = P[Id].is(Instruction::Sub)
                         ? bothExactly(P, Range, Id, Bits,
                                       Signed ? SignedProduct : Distance)
                         : std::nullopt) {
      Type *Ty = P[Sides->First].Ty;
      auto Pick = [&](RecurKind Kind) {
        return P.compute(operationOf({Kind}), Ty,
                         {Sides->First, Sides->Second});
      };
      return P.compute({Instruction::Sub}, Ty,
                       {Pick(Signed ? RecurKind::SMax : RecurKind::UMax),
                        Pick(Signed ? RecurKind::SMin : RecurKind::UMin)});
    }
  return std::nullopt;
}

Pieces asProduct(Plan &P, Ranges &Range, NodeId Id, unsigned Bits,
                 const Target &Machine) {
  NodeId One = P.constant(IntegerType::get(P[Id].Ty->getContext(), Bits), 1);
  NodeId Core = unextended(P, Range, Id);
  if (P[Core].What.Intrinsic == Intrinsic::abs)
    if (auto Apart = magnitudeOf(P, Range, P[Core].Operands[0], Bits))
      return {{*Apart, One, UnsignedProduct}};

  // An unsigned product may fill its type, and then has the sign that its
  // extension gives it.
  bool ByZeros = P[Core].is(Instruction::ZExt);
  NodeId Product = ByZeros ? P[Core].Operands[0] : Core;
  if (P[Product].is(Instruction::Mul)) {
    unsigned Width = P[Product].Ty->getIntegerBitWidth();
    bool MayBeUnsigned = ByZeros || Product == Id || Width > 2 * Bits ||
                         Range.of(Product).isAllNonNegative();
    if (NodeId Side = P[Product].Operands[0];
        MayBeUnsigned && Width >= 2 * Bits && Side == P[Product].Operands[1])
      if (auto Apart = magnitudeOf(P, Range, Side, Bits))
        return {{*Apart, *Apart, UnsignedProduct}};
    for (auto [Kind, IsExact] :
         {std::pair{UnsignedProduct, MayBeUnsigned},
          {SignedProduct, !ByZeros},
          {MixedProduct, !ByZeros && Bits == 8 && Machine.HasMixedDotProduct}})
      if (auto Term = IsExact ? bothExactly(P, Range, Product, Bits, Kind)
                              : std::nullopt)
        return {*Term};
  }
  for (bool Signed : {false, true})
    if (std::optional<NodeId> Whole = exactly(P, Range, Id, Bits, Signed))
      return {{*Whole, One, Signed ? SignedProduct : UnsignedProduct}};
  return {};
}

NodeId untruncated(const Plan &P, Ranges &Range, NodeId Id) {
  if (!P[Id].is(Instruction::ZExt))
    return Id;
  const Node &Cut = P[P[Id].Operands[0]];
  return Cut.is(Instruction::Trunc) && P[Cut.Operands[0]].Ty == P[Id].Ty &&
                 Range.fitsUnsigned(Cut.Operands[0],
                                    Cut.Ty->getIntegerBitWidth())
             ? Cut.Operands[0]
             : Id;
}

bool needsNoPacking(const Plan &P, ArrayRef<NodeId> Terms, int64_t Bytes) {
  auto Cone = setOf<SmallSetVector<NodeId, 16>>(Terms);
  for (unsigned Next = 0; Next < Cone.size(); ++Next) {
    const Node &N = P[Cone[Next]];
    if (!N.Uniform && P.bytesOf(Cone[Next]) > Bytes)
      return false;
    if (!N.Uniform && N.Kind != Op::Load)
      insertAll(Cone, N.inputs());
  }
  return true;
}

} // namespace lanewise
