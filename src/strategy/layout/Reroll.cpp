// for (i = 0; i < n; i += 2) {            for (i = 0; i < n; i++)
//   y[i] += x[i];                  =>       y[i] += x[i];
//   y[i + 1] += x[i + 1];
// }
//
// Taken as it stands, the first loop is all shuffles. The second has none.
#include "plan/Folding.h"
#include "strategy/Strategies.h"
#include "strategy/layout/Packer.h"

using namespace llvm;

namespace lanewise {
namespace {

class Reroller {
public:
  Reroller(const Analyses &A, Plan &P, unsigned Factor)
      : A(A), P(P), Factor(Factor), Places(A, P), Users(P.users()),
        Copies(A, P, Packer::Into::Iterations) {}

  bool run();

private:
  std::optional<SmallVector<NodeId>> mergeCopies(ArrayRef<NodeId> Items);
  bool rerollReduction(Carry &C);

  const Analyses &A;
  Plan &P;
  unsigned Factor;
  Footprints Places;
  SmallVector<SmallVector<NodeId, 2>, 0> Users;
  Packer Copies;
};

} // namespace

/// Splits \p Items into sets of Factor copies, and merges each set.
std::optional<SmallVector<NodeId>>
Reroller::mergeCopies(ArrayRef<NodeId> Items) {
  // Offsets count in the direction of travel, so that the first copy is first.
  SmallVector<std::pair<Footprints::Key, NodeId>> Left;
  for (NodeId Id : Items) {
    Footprints::Key Key = Places.of(Id);
    for (auto &[Stream, Offset] : Key)
      Offset *= Places.step(Stream) < 0 ? -1 : 1;
    Left.emplace_back(Key, Id);
  }
  sort(Left);
  SmallVector<NodeId> Merged;
  while (!Left.empty()) {
    Footprints::Key Wanted = Left.front().first;
    SmallVector<NodeId, 8> Set;
    while (Set.size() < Factor) {
      auto *Copy =
          find_if(Left, [&](auto &Item) { return Item.first == Wanted; });
      if (Copy == Left.end())
        return std::nullopt;
      Set.push_back(Copy->second);
      Left.erase(Copy);
      for (auto &[Stream, Offset] : Wanted)
        Offset += std::abs(Places.step(Stream)) / Factor;
    }
    std::optional<NodeId> One =
        all_equal(Set) ? std::nullopt : Copies.pack(Set);
    if (!One)
      return std::nullopt;
    Merged.push_back(*One);
  }
  return Merged;
}

bool Reroller::rerollReduction(Carry &C) {
  if (C.Kind != Carry::Role::Reduction)
    return false;
  SmallVector<NodeId> Terms = termsOf(P, C.Next, C.Fold, Users);
  if (count(Terms, C.Phi) != 1)
    return false;
  erase(Terms, C.Phi);
  std::optional<SmallVector<NodeId>> Merged = mergeCopies(Terms);
  if (!Merged)
    return false;
  NodeId Sum = C.Phi;
  for (NodeId Term : *Merged)
    Sum = P.compute(operationOf(C.Fold), P[Sum].Ty, {Sum, Term},
                    P[C.Next].Source);
  P.replace(C.Next, Sum);
  return true;
}

bool Reroller::run() {
  SmallVector<NodeId> Stores, Others;
  for (NodeId Id : P.Effects) {
    if (P[Id].Kind == Op::Identity && !P[Id].Form.Step->isZero())
      return false;
    (P[Id].Kind == Op::Store ? Stores : Others).push_back(Id);
  }
  std::optional<SmallVector<NodeId>> Merged = mergeCopies(Stores);
  if (!Merged ||
      !all_of(P.Carries, [&](Carry &C) { return rerollReduction(C); }))
    return false;
  std::optional<SmallVector<NodeId>> Stops = mergeCopies(P.Stops);
  if (!Stops)
    return false;
  P.Stops.assign(Stops->begin(), Stops->end());
  P.Effects = Others;
  append_range(P.Effects, *Merged);

  // What escapes the loop is still measured in the old iterations.
  auto PinLastValue = [&](NodeId &Id) {
    if (P[Id].Kind != Op::Induction)
      return;
    Node Last = P[Id];
    Type *StepTy = Last.Form.Step->getType();
    const SCEV *Steps = A.SE.getTruncateOrNoop(
        A.SE.getMinusSCEV(P.Count, A.constant(1)), StepTy);
    Last.Form = {A.SE.getAddExpr(Last.Form.Start,
                                 A.SE.getMulExpr(Last.Form.Step, Steps)),
                 A.SE.getZero(StepTy)};
    NodeId Pinned = P.add(Last);
    Id = Pinned;
  };
  for (Result &R : P.Results)
    PinLastValue(R.Value);
  if (any_of(P.FinalStores, [&](NodeId Store) {
        return P[P[Store].Operands[0]].Kind == Op::Induction ||
               !P[Store].Form.Step->isZero();
      }))
    return false;
  if (!P.Strip) // Strips count in the source's iterations.
    P.Count = A.SE.getMulExpr(P.Count, A.constant(Factor));
  P.Rolled = Factor;
  P.Words.push_back("reroll");
  return true;
}

std::optional<Plan> reroll(const Analyses &A, const Plan &P) {
  constexpr unsigned MostCopies = 64;
  // Each stream has a whole number of accesses for each copy.
  unsigned Common =
      count_if(P.Effects, [&](NodeId Id) { return P[Id].Kind == Op::Store; });
  if (Common == 0)
    Common = count_if(P.liveNodes(),
                      [&](NodeId Id) { return P[Id].Kind == Op::Load; });
  for (unsigned Factor = std::min(Common, MostCopies); Factor > 1; --Factor)
    if (Common % Factor == 0 && (!P.Strip || isPowerOf2_32(Factor)))
      if (Plan Rolled = P; Reroller(A, Rolled, Factor).run())
        return Rolled;
  return std::nullopt;
}

} // namespace lanewise
