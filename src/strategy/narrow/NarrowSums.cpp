// count += text[i] == c;        sum += a[i] * b[i];
//
// Widening each term to the sum's type takes many registers. Instead the terms
// stay narrow, and an instruction that adds neighbours (psadbw, pmaddwd, sdot,
// uadalp) flushes each vector of them into the wide lanes, so nothing narrow
// can overflow.
#include "lift/Recurrences.h"
#include "plan/Folding.h"
#include "strategy/Strategies.h"
#include "strategy/narrow/NarrowTerms.h"

using namespace llvm;

namespace lanewise {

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

static bool takeForX86(Plan &P, Ranges &Range, Carry &C, ArrayRef<NodeId> Terms,
                       const Target &Machine) {
  bool HasQuads = Machine.has(Feature::ByteQuadProductSum) &&
                  !Machine.AvoidsWideIntrinsics &&
                  P[C.Next].Ty->isIntegerTy(32);
  bool InBytes = takeTerms(P, Range, C, Terms, asBytes) ||
                 (HasQuads && takeTerms(P, Range, C, Terms, asMixedBytes));
  // Packing costs more than a sum of words does, unless those must be widened
  // to 64 bits.
  if (InBytes &&
      (P[C.Next].Ty->isIntegerTy(64) || needsNoPacking(P, C.inputs(), 1)))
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
    if (Taken && needsNoPacking(P, C.inputs(), Bytes))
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
