// count += text[i] == c;        sum += a[i] * b[i];
//
// Widening each term to the sum's type takes many registers. Instead the terms
// stay narrow, and an instruction that adds neighbours (psadbw, pmaddwd)
// flushes each vector of them into the wide lanes, so nothing narrow can
// overflow.
#include "plan/Folding.h"
#include "plan/Recurrences.h"
#include "strategy/Narrower.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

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

static std::optional<NarrowTerm> bothExactly(Plan &P, Ranges &Range, NodeId Id,
                                             unsigned Bits, bool Signed) {
  if (P[Id].Ty->getIntegerBitWidth() < 2 * Bits)
    return std::nullopt;
  std::optional<NodeId> First =
      exactly(P, Range, P[Id].Operands[0], Bits, Signed);
  std::optional<NodeId> Second =
      exactly(P, Range, P[Id].Operands[1], Bits, Signed);
  return First && Second ? std::optional(NarrowTerm{*First, *Second})
                         : std::nullopt;
}

/// Narrow terms that add up to a wide one; none if there are no such terms.
using Pieces = SmallVector<NarrowTerm, 2>;

static Pieces asBytes(Plan &P, Ranges &Range, NodeId Id) {
  if (NodeId Core = unextended(P, Range, Id);
      P[Core].What.Intrinsic == Intrinsic::abs &&
      P[P[Core].Operands[0]].is(Instruction::Sub))
    if (auto Difference =
            bothExactly(P, Range, P[Core].Operands[0], 8, /*Signed=*/false))
      return {*Difference};
  if (std::optional<NodeId> Byte = exactly(P, Range, Id, 8, /*Signed=*/false))
    return {{*Byte, P.constant(P[*Byte].Ty, 0)}};
  return {};
}

static Pieces asWords(Plan &P, Ranges &Range, NodeId Id) {
  Type *Ty = Type::getInt16Ty(P[Id].Ty->getContext());
  // A pair of products may wrap in 32 bits, which only a 32-bit sum forgives.
  bool PairFits = P[Id].Ty->isIntegerTy(32) || Range.fitsSigned(Id, 31);
  if (NodeId Core = unextended(P, Range, Id);
      P[Core].is(Instruction::Mul) && PairFits)
    if (auto Product = bothExactly(P, Range, Core, 16, /*Signed=*/true))
      return {*Product};
  if (std::optional<NodeId> Word = exactly(P, Range, Id, 16, /*Signed=*/true))
    return {{*Word, P.constant(Ty, 1)}};
  // An unsigned word less 32768 is a signed one. A second term restores that.
  if (std::optional<NodeId> Word =
          exactly(P, Range, Id, 16, /*Signed=*/false)) {
    NodeId Bias = P.constant(Ty, INT16_MIN);
    return {
        {P.compute({Instruction::Xor}, Ty, {*Word, Bias}), P.constant(Ty, 1)},
        {Bias, P.constant(Ty, -1)}};
  }
  return {};
}

static bool takeTerms(Plan &P, Ranges &Range, Carry &C, ArrayRef<NodeId> Terms,
                      function_ref<Pieces(Plan &, Ranges &, NodeId)> Narrow) {
  SmallVector<NarrowTerm, 1> All;
  for (NodeId Term : Terms) {
    Pieces Found = Narrow(P, Range, Term);
    if (Found.empty())
      return false;
    append_range(All, Found);
  }
  C.Terms = All;
  C.Kind = Carry::Role::NarrowSum;
  return true;
}

static bool sumNarrowly(Plan &P, Carry &C) {
  Type *Ty = P[C.Next].Ty;
  std::optional<Accumulation> Sum = asAccumulation(P, C);
  if (!Sum || !(Ty->isIntegerTy(32) || Ty->isIntegerTy(64)))
    return false;
  Ranges Range(P);
  SmallVector<SmallVector<NodeId, 2>, 0> OneUserEach(P.Nodes.size(), {NoNode});
  // Whole if it is narrow enough, and else term by term.
  for (const auto &Terms : {SmallVector<NodeId>{Sum->Term},
                            termsOf(P, Sum->Term, Sum->Fold, OneUserEach)}) {
    bool InBytes = takeTerms(P, Range, C, Terms, asBytes);
    // Bytes that are made from wider lanes must first be packed. That costs
    // more than a sum of words does, unless those must be widened to 64 bits.
    auto IsByte = [&](NodeId Id) {
      return P[Id].Uniform || P.bytesOf(Id) == 1;
    };
    if (InBytes &&
        (Ty->isIntegerTy(64) || all_of(P.coneOf(C.inputs()), IsByte)))
      return true;
    if (takeTerms(P, Range, C, Terms, asWords) || InBytes)
      return true;
  }
  return false;
}

std::optional<Plan> sumNarrowly(const Analyses &A, Plan P) {
  bool Changed = false;
  for (Carry *C : P.allCarries())
    if (C->Kind == Carry::Role::Reduction && C->Fold.Kind == RecurKind::Add &&
        !C->CheckedAsSigned)
      Changed |= sumNarrowly(P, *C);
  if (!Changed || A.Machine.Level == Isa::Neon)
    return std::nullopt;
  P.addWord("narrowsum");
  return P;
}

} // namespace lanewise
