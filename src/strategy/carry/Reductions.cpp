// Reductions and scans: the two uses of "Next = Phi Fold Term".
#include "lift/Recurrences.h"
#include "plan/Folding.h"
#include "strategy/carry/Cycles.h"

using namespace llvm;

namespace lanewise {

/// Whether \p Id is a stop that tests the addition \p Sum for overflow.
static bool checksOverflow(const Plan &P, NodeId Id, NodeId Sum) {
  const Node &N = P[Id];
  return N.Kind == Op::Overflows && is_contained(P.Stops, Id) &&
         N.Source == P[Sum].Source &&
         (P[Sum].is(Instruction::Add) ||
          N.What.Intrinsic == Intrinsic::ssub_with_overflow) &&
         P[Sum].Ty->getIntegerBitWidth() >= 32;
}

/// A lane sees only its own part of the sum. But while no lane's part is over
/// 1/256 of the range, the parts of at most 128 lanes stay within half of it.
static NodeId failsToProveNoOverflow(Plan &P, const Carry &C, NodeId Term,
                                     bool Signed) {
  Type *Ty = P[C.Next].Ty;
  int64_t Share = int64_t{1} << (Ty->getIntegerBitWidth() - 8);
  auto Biased = [&](NodeId Id) {
    return P.compute({Instruction::Add}, Ty, {Id, P.constant(Ty, Share / 2)});
  };
  // Starting from small values, a signed sum that wraps is large. An unsigned
  // one may be small again, but then the term was large.
  NodeId Spread = Signed ? Biased(C.Next)
                         : P.compute({Instruction::Or}, Ty, {C.Next, Term});
  return P.compare(CmpInst::ICMP_UGE, Spread, P.constant(Ty, Share));
}

/// A lane holds only a part of the running value, so nothing else may see it
/// but the checks for overflow, which are added to \p Checks.
static bool isUnseen(const Plan &P, const Carry &C, const Accumulation &Sum,
                     SmallVectorImpl<NodeId> &Checks) {
  auto Users = P.users();
  for (BitVector Chain = dependentsOf(P, C.Phi); NodeId Id : Chain.set_bits()) {
    if (Sum.Path.size() == 1 && checksOverflow(P, Id, C.Next) &&
        Users[Id].empty())
      Checks.push_back(Id);
    else if ((Id != C.Phi && !is_contained(Sum.Path, Id)) ||
             (Id != C.Next && escapes(P, Id)) || is_contained(P.Stops, Id))
      return false;
  }
  return true;
}

/// c ? sum + ext(x) : sum  =  sum + ext(c ? x : 0), whose mask stays narrow.
static void chooseBeforeWidening(Plan &P, const Carry &C, NodeId Term) {
  Node Choice = P[Term];
  if (!Choice.is(Instruction::Select) || !Choice.Ty->isIntegerTy(64) ||
      !P[C.Next].is(Instruction::Select))
    return;
  for (unsigned Side : {1, 2}) {
    Node Wide = P[Choice.Operands[Side]];
    const APInt *Other = P.constantOf(Choice.Operands[3 - Side]);
    if (!Other || !Other->isZero() ||
        !(Wide.is(Instruction::SExt) || Wide.is(Instruction::ZExt)) ||
        !P[Wide.Operands[0]].Ty->isIntegerTy(32))
      continue;
    std::array<NodeId, 2> Sides{Wide.Operands[0],
                                P.constant(P[Wide.Operands[0]].Ty, 0)};
    NodeId Narrow =
        P.select(Choice.Operands[0], Sides[Side - 1], Sides[2 - Side]);
    P.replace(C.Next, P.compute({Instruction::Add}, Wide.Ty,
                                {C.Phi, P.compute(Wide.What, Wide.Ty, Narrow,
                                                  Wide.Source)},
                                P[C.Next].Source));
  }
}

bool makeStrictExtremum(Plan &P, unsigned Index) {
  Carry &C = P.Carries[Index];
  std::optional<Accumulation> Sum = asAccumulation(P, C);
  SmallVector<NodeId, 1> Checks;
  if (!Sum || Sum->Ordered != Reason::StrictFloatExtremum ||
      any_of(Sum->Path,
             [&](NodeId Id) { return P[Id].is(Instruction::FCmp); }) ||
      !isUnseen(P, C, *Sum, Checks))
    return false;
  // These pass over a NaN in any order. That leaves the sign of a zero, which
  // is a selection's tie.
  C.Kind = Carry::Role::Selected;
  C.Fold = Sum->Fold;
  P.Selections.push_back({.Carries = {Index}, .Key = Index});
  P.addWord("select");
  return true;
}

bool makeReduction(Plan &P, unsigned Index) {
  Carry &C = P.Carries[Index];
  std::optional<Accumulation> Sum = asAccumulation(P, C);
  SmallVector<NodeId, 1> Checks;
  if (!Sum || Sum->Ordered || !isUnseen(P, C, *Sum, Checks))
    return false;

  C.Kind = Carry::Role::Reduction;
  C.Fold = Sum->Fold;
  if (C.Fold.Kind == RecurKind::Add && Checks.empty())
    chooseBeforeWidening(P, C, Sum->Term);
  for (NodeId Id : isIdempotent(C.Fold) ? ArrayRef<NodeId>() : Sum->Path) {
    P[Id].What.Flags.setNoNaNs(false);
    P[Id].What.Flags.setNoInfs(false);
  }
  for (NodeId Check : Checks) {
    bool Signed = P[Check].What.Intrinsic != Intrinsic::uadd_with_overflow;
    P.replace(Check, failsToProveNoOverflow(P, C, Sum->Term, Signed));
    C.Own = Carry::OverflowCheck{Signed};
    P.addWord("checked");
  }
  return true;
}

bool makeScan(Plan &P, unsigned Index) {
  Carry &C = P.Carries[Index];
  std::optional<Accumulation> Sum = asAccumulation(P, C);
  if (!Sum || Sum->Ordered)
    return false;
  C.Kind = Carry::Role::Periodic;
  // The value before a term is had by taking the term away again.
  if (Sum->Fold.Kind == RecurKind::Add)
    Sum->Term = P.compute({Instruction::Freeze}, P[Sum->Term].Ty, Sum->Term);
  C.Fold = Sum->Fold;
  P.replace(C.Next, P.add({.Kind = Op::Scan,
                           .Ty = P[C.Next].Ty,
                           .Operands = {Sum->Term},
                           .Source = P[C.Next].Source,
                           .Own = Continued{C.Phi}}));
  P.addWord("scan");
  return true;
}

} // namespace lanewise
