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

static std::optional<NarrowTerm> asBytes(Plan &P, Ranges &Range, NodeId Id) {
  if (NodeId Core = unextended(P, Range, Id);
      P[Core].What.Intrinsic == Intrinsic::abs &&
      P[P[Core].Operands[0]].is(Instruction::Sub))
    if (auto Difference =
            bothExactly(P, Range, P[Core].Operands[0], 8, /*Signed=*/false))
      return Difference;
  std::optional<NodeId> Byte = exactly(P, Range, Id, 8, /*Signed=*/false);
  return Byte ? std::optional(NarrowTerm{*Byte, P.constant(P[*Byte].Ty, 0)})
              : std::nullopt;
}

static std::optional<NarrowTerm> asWords(Plan &P, Ranges &Range, NodeId Id) {
  // A pair of products may wrap in 32 bits, which only a 32-bit sum forgives.
  bool PairFits = P[Id].Ty->isIntegerTy(32) || Range.fitsSigned(Id, 31);
  if (NodeId Core = unextended(P, Range, Id);
      P[Core].is(Instruction::Mul) && PairFits)
    if (auto Product = bothExactly(P, Range, Core, 16, /*Signed=*/true))
      return Product;
  std::optional<NodeId> Word = exactly(P, Range, Id, 16, /*Signed=*/true);
  return Word ? std::optional(NarrowTerm{*Word, P.constant(P[*Word].Ty, 1)})
              : std::nullopt;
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
                            termsOf(P, Sum->Term, Sum->Fold, OneUserEach)})
    for (auto *Narrow : {asBytes, asWords}) {
      C.Terms.clear();
      for (NodeId Term : Terms)
        if (std::optional<NarrowTerm> Found = Narrow(P, Range, Term))
          C.Terms.push_back(*Found);
      if (C.Terms.size() == Terms.size()) {
        C.Kind = Carry::Role::NarrowSum;
        return true;
      }
    }
  C.Terms.clear();
  return false;
}

std::optional<Plan> sumNarrowly(const Analyses &A, Plan P) {
  bool Changed = false;
  for (Carry &C : P.Carries)
    if (C.Kind == Carry::Role::Reduction && C.Fold.Kind == RecurKind::Add &&
        !C.CheckedAsSigned)
      Changed |= sumNarrowly(P, C);
  if (!Changed || A.Machine.Level == Isa::Neon)
    return std::nullopt;
  P.addWord("narrowsum");
  return P;
}

} // namespace lanewise
