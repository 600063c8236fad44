// count += text[i] == c;        sum += a[i] * b[i];
//
// Widening each term to the sum's type takes many registers. Instead the terms
// stay narrow, and an instruction that adds neighbours (psadbw, pmaddwd, sdot,
// uadalp) flushes each vector of them into the wide lanes, so nothing narrow
// can overflow.
#include "lift/Recurrences.h"
#include "plan/Folding.h"
#include "strategy/Strategies.h"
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

/// Narrow terms that add up to a wide one; none if there are no such terms.
using Pieces = SmallVector<NarrowTerm, 2>;

static Pieces asBytes(Plan &P, Ranges &Range, NodeId Id) {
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

static Pieces asMixedBytes(Plan &P, Ranges &Range, NodeId Id) {
  if (NodeId Core = unextended(P, Range, Id); P[Core].is(Instruction::Mul))
    if (auto Product = bothExactly(P, Range, Core, 8, MixedProduct))
      return {*Product};
  return {};
}

static Pieces asWords(Plan &P, Ranges &Range, NodeId Id) {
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
  return {};
}

static Pieces asDoubleWords(Plan &P, Ranges &Range, NodeId Id) {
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

/// AArch64 sums products of any width and either sign.
static Pieces asProduct(Plan &P, Ranges &Range, NodeId Id, unsigned Bits,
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

static bool takeTerms(Plan &P, Ranges &Range, Carry &C, ArrayRef<NodeId> Terms,
                      function_ref<Pieces(Plan &, Ranges &, NodeId)> Narrow) {
  Carry::NarrowTerms All;
  for (NodeId Term : Terms) {
    Pieces Found = Narrow(P, Range, Term);
    auto HasAllMembers = [&](NarrowTerm Piece) {
      return std::max(P[Piece.First].Members, P[Piece.Second].Members) ==
             P[C.Next].Members;
    };
    if (none_of(Found, HasAllMembers))
      return false;
    append_range(All, Found);
  }
  C.Own = All;
  C.Kind = Carry::Role::NarrowSum;
  return true;
}

/// Whether the terms of \p C are made without lanes of over \p Bytes, which
/// would have to be packed.
static bool needsNoPacking(const Plan &P, const Carry &C, int64_t Bytes) {
  return all_of(P.coneOf(C.inputs()), [&](NodeId Id) {
    return P[Id].Uniform || P.bytesOf(Id) <= Bytes;
  });
}

static bool takeForX86(Plan &P, Ranges &Range, Carry &C, ArrayRef<NodeId> Terms,
                       const Target &Machine) {
  bool HasQuads = Machine.has(Feature::ByteQuadProductSum) &&
                  !Machine.AvoidsWideIntrinsics &&
                  P[C.Next].Ty->isIntegerTy(32);
  bool InBytes = takeTerms(P, Range, C, Terms, asBytes) ||
                 (HasQuads && takeTerms(P, Range, C, Terms, asMixedBytes));
  // Packing costs more than a sum of words does, unless those must be widened
  // to 64 bits.
  if (InBytes && (P[C.Next].Ty->isIntegerTy(64) || needsNoPacking(P, C, 1)))
    return true;
  return takeTerms(P, Range, C, Terms, asWords) || InBytes ||
         (P[C.Next].Ty->isIntegerTy(64) &&
          takeTerms(P, Range, C, Terms, asDoubleWords));
}

/// Takes the narrowest terms that need no packing, or else the widest.
static bool takeForAArch64(Plan &P, Ranges &Range, Carry &C,
                           ArrayRef<NodeId> Terms, const Target &Machine) {
  bool Taken = false;
  for (unsigned Bytes = 1; Bytes < P.bytesOf(C.Next); Bytes *= 2) {
    Taken |= takeTerms(P, Range, C, Terms, [&](Plan &, Ranges &, NodeId Id) {
      return asProduct(P, Range, Id, 8 * Bytes, Machine);
    });
    if (Taken && needsNoPacking(P, C, Bytes))
      break;
  }
  return Taken;
}

/// The nodes through which the tuple \p C is seen after the loop, if each is
/// the total of its members.
static std::optional<SmallVector<NodeId, 1>> totalsOf(const Plan &P,
                                                      const Carry &C) {
  SmallVector<NodeId, 1> Totals;
  for (NodeId Id : neededAfterwards(P)) {
    if (Id != C.Next && !is_contained(P[Id].Operands, C.Next))
      continue;
    if (P[Id].Kind != Op::RowFold)
      return std::nullopt;
    Totals.push_back(Id);
  }
  return Totals;
}

/// Makes the tuple \p C carry just that total.
static void carryTotal(Plan &P, Carry &C, NodeId Row, ArrayRef<NodeId> Totals) {
  Node Phi = P[C.Phi];
  Operation Add = operationOf(C.Fold);
  auto Starts = map_to_vector(seq(Phi.Members), [&](unsigned Member) {
    return P.sourceOf(C.Initial, Member).Id;
  });
  C.Initial = Starts.pop_back_val();
  for (NodeId Start : Starts)
    C.Initial = P.compute(Add, Phi.Ty, {C.Initial, Start});
  Phi.Members = 1;
  C.Phi = P.add(Phi);
  NodeId OfRow = P.add({.Kind = Op::RowFold,
                        .Ty = Phi.Ty,
                        .Operands = {Row},
                        .Own = RowFolding{C.Fold}});
  C.Next = P.compute(Add, Phi.Ty, {C.Phi, OfRow}, P[C.Next].Source);
  for (NodeId Total : Totals)
    P.replace(Total, C.Next);
}

/// \p Id without a round trip through fewer bits that changes nothing.
static NodeId untruncated(const Plan &P, Ranges &Range, NodeId Id) {
  if (!P[Id].is(Instruction::ZExt))
    return Id;
  const Node &Cut = P[P[Id].Operands[0]];
  return Cut.is(Instruction::Trunc) && P[Cut.Operands[0]].Ty == P[Id].Ty &&
                 Range.fitsUnsigned(Cut.Operands[0],
                                    Cut.Ty->getIntegerBitWidth())
             ? Cut.Operands[0]
             : Id;
}

static bool sumNarrowly(Plan &P, Carry &C, const Target &Machine) {
  Type *Ty = P[C.Next].Ty;
  std::optional<Accumulation> Sum = asAccumulation(P, C);
  if (!Sum || !(Ty->isIntegerTy(32) || Ty->isIntegerTy(64)))
    return false;
  unsigned Members = P[C.Next].Members;
  std::optional<SmallVector<NodeId, 1>> Totals = totalsOf(P, C);
  if (P.hasTuples() && (Members == 1 || !isPowerOf2_32(Members) || !Totals))
    return false;
  Ranges Range(P);
  NodeId Whole = untruncated(P, Range, Sum->Term);
  SmallVector<SmallVector<NodeId, 2>, 0> OneUserEach(P.Nodes.size(), {NoNode});
  // Whole if it is narrow enough, and else term by term.
  for (const auto &Terms :
       {SmallVector<NodeId>{Whole}, termsOf(P, Whole, Sum->Fold, OneUserEach)})
    if (Machine.isAArch64() ? takeForAArch64(P, Range, C, Terms, Machine)
                            : takeForX86(P, Range, C, Terms, Machine)) {
      if (Members > 1)
        carryTotal(P, C, Whole, *Totals);
      return true;
    }
  return false;
}

std::optional<Plan> sumNarrowly(const Analyses &A, Plan P) {
  bool Changed = false;
  for (Carry *C : P.allCarries())
    if (C->Kind == Carry::Role::Reduction && C->Fold.Kind == RecurKind::Add &&
        !C->has<Carry::OverflowCheck>())
      Changed |= sumNarrowly(P, *C, A.Machine);
  if (!Changed)
    return std::nullopt;
  P.addWord("narrowsum");
  return P;
}

} // namespace lanewise
