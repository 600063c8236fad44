// out[x] = in[p] * f[k][0] + ... + in[p + 7] * f[k][7];
//
// The terms of a row stay narrow until psadbw or pmaddwd has added neighbours.
// Only those sums are then folded. AArch64's widening adds and multiplies need
// no such help.
#include "compat/Containers.h"
#include "plan/Folding.h"
#include "strategy/Strategies.h"
#include "strategy/narrow/NarrowTerms.h"

using namespace llvm;

namespace lanewise {

/// A node whose members have the same total as those of all \p Terms.
static std::optional<NodeId> inGroups(Plan &P, Ranges &Range,
                                      ArrayRef<NodeId> Terms, bool InBytes) {
  Node Sums = P[Terms[0]];
  Sums.Ty = Type::getInt32Ty(Sums.Ty->getContext());
  // psadbw makes two lanes of eight bytes.
  unsigned Shrinks = InBytes ? 4 : 2;
  if (Sums.Members % (2 * Shrinks) ||
      (Sums.Laid == Layout::InOrder && !isPowerOf2_32(Sums.Members)))
    return std::nullopt;
  NodeId Total = NoNode;
  for (NodeId Term : Terms) {
    Pieces Found = (InBytes ? asBytes : asWords)(P, Range, Term);
    if (Found.empty() || P[Term].Members != Sums.Members ||
        (InBytes && !needsNoPacking(P, {Found[0].First, Found[0].Second}, 1)))
      return std::nullopt;
    for (auto [First, Second, Kind] : Found) {
      NodeId Own = P.add({.Kind = Op::GroupSums,
                          .Ty = Sums.Ty,
                          .Operands = {First, Second},
                          .Members = Sums.Members / Shrinks,
                          .Laid = Sums.Laid,
                          .Source = P[Term].Source,
                          .Own = Kind});
      Total = Total == NoNode
                  ? Own
                  : P.compute({Instruction::Add}, Sums.Ty, {Total, Own});
    }
  }
  return Total;
}

std::optional<Plan> foldNarrowly(const Analyses &A, const Plan &Wide) {
  auto Folds = filter_to_vector(Wide.liveNodes(), [&](NodeId Id) {
    const auto *Own = std::get_if<RowFolding>(&Wide[Id].Own);
    return Own && Own->Fold.Kind == RecurKind::Add &&
           (Wide[Id].Ty->isIntegerTy(32) || Wide[Id].Ty->isIntegerTy(16));
  });
  if (Folds.empty() || !A.Machine.has(Feature::PairProductSum))
    return std::nullopt;
  Plan P = Wide;
  Ranges Range(P);
  auto Users = P.users();
  bool Changed = false;
  for (NodeId Id : Folds) {
    Folding Add{RecurKind::Add};
    NodeId Whole = untruncated(P, Range, P[Id].Operands[0]);
    SmallVector<NodeId> Terms = termsOf(P, Whole, Add, Users);
    std::optional<NodeId> Sums = inGroups(P, Range, Terms, /*InBytes=*/true);
    bool IsWide = P[Id].Ty->isIntegerTy(32);
    if (!Sums && IsWide)
      Sums = inGroups(P, Range, Whole, /*InBytes=*/false);
    if (!Sums && IsWide)
      Sums = inGroups(P, Range, Terms, /*InBytes=*/false);
    if (!Sums)
      continue;
    Node Fold = P[Id];
    Fold.Operands = {*Sums};
    Fold.Ty = P[*Sums].Ty;
    NodeId Total = P.add(std::move(Fold));
    P.replace(Id, IsWide ? Total
                         : P.compute({Instruction::Trunc}, P[Id].Ty, Total));
    Changed = true;
  }
  if (!Changed)
    return std::nullopt;
  P.addWord("narrowsum");
  return P;
}

} // namespace lanewise
