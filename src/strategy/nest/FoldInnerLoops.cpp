// for (r) { for (k) sum += a[r][k] * x[k];  out[r] = sum; }
//
// Across rows, a[r][k] is a gather. Where the sum may be regrouped, each row
// gets a register that runs along k, and one tree folds all those into lanes.
#include "lift/Recurrences.h"
#include "plan/Folding.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

static bool makeInnerReduction(Plan &P, const InnerLoop &L, Carry &C) {
  std::optional<Accumulation> Sum = asAccumulation(P, C);
  if (!Sum || Sum->Ordered)
    return false;
  // A lane holds only a part of the running value, so nothing else may see it.
  for (BitVector Chain = dependentsOf(P, C.Phi); NodeId Id : Chain.set_bits())
    if (L.holds(P[Id]) && Id != C.Phi && !is_contained(Sum->Path, Id))
      return false;
  C.Kind = Carry::Role::Reduction;
  C.Fold = Sum->Fold;
  for (NodeId Id : isIdempotent(C.Fold) ? ArrayRef<NodeId>() : Sum->Path) {
    P[Id].What.Flags.setNoNaNs(false);
    P[Id].What.Flags.setNoInfs(false);
  }
  return true;
}

static bool foldAlong(const Analyses &A, Plan &P, InnerLoop &L) {
  constexpr int64_t WidestRecord = 4;
  SmallVector<NodeId> Live = P.liveNodes();
  auto Own = filter_to_vector(Live, [&](NodeId Id) { return L.holds(P[Id]); });
  auto IsNear = [&](NodeId Id, const SCEV *Step) {
    return std::abs(smallConstant(Step).value_or(INT32_MAX)) <=
           WidestRecord * P.bytesOf(Id);
  };
  bool Gains = false;
  for (NodeId Id : Own) {
    const Node &N = P[Id];
    if (N.Kind == Op::Store || N.Picker == L.Level)
      return false;
    Gains |= N.Kind == Op::Load && N.Form.Start && !P.isContiguous(Id) &&
             !N.Steps[L.Level]->isZero() && IsNear(Id, N.Steps[L.Level]) &&
             !N.Form.Step->isZero();
  }
  erase_if(L.Carries,
           [&](const Carry &C) { return !is_contained(Live, C.Phi); });
  if (!Gains || L.FirstStage != L.LastStage || L.Entered != NoNode ||
      L.Continues != NoNode || L.Carries.empty() ||
      !all_of(L.Carries, [&](Carry &C) { return makeInnerReduction(P, L, C); }))
    return false;

  for (Node &N : P.Nodes)
    if (L.holds(N) && !N.Steps.empty()) {
      std::swap(N.Form.Step, N.Steps[L.Level]);
      std::swap(N.Steps[L.Level], N.Steps[P.LaneLevel]);
      if (N.Picker == P.LaneLevel)
        N.Steps[P.LaneLevel] = A.constant(0);
    }
  L.Pace = InnerLoop::InLanes{A.Machine.VectorBits / 8};
  return true;
}

std::optional<Plan> foldInnerLoops(const Analyses &A, Plan P) {
  bool Changed = false;
  for (InnerLoop &L : P.Inner)
    if (Plan Tried = P; foldAlong(A, Tried, Tried.Inner[&L - P.Inner.begin()]))
      Changed = foldAlong(A, P, L);
  if (!Changed)
    return std::nullopt;
  P.addWord("rowtree");
  return P;
}

bool fitInnerLanes(const Analyses &A, Plan &P) {
  for (InnerLoop &L : P.Inner) {
    auto *Pace = std::get_if<InnerLoop::InLanes>(&L.Pace);
    if (!Pace)
      continue;
    // A narrow sum's own type does not count: it has fewer lanes.
    int64_t Widest = 1;
    for (NodeId Id : P.liveNodes())
      if (const Node &N = P[Id]; L.holds(N) && N.Kind != Op::Looping &&
                                 !N.Ty->isPointerTy() && !P.isIndex(Id))
        Widest = std::max(Widest, P.bytesOf(Id));
    const SCEV *Count = P.loopAt(L.Level).Count;
    Pace->Lanes = std::min<uint64_t>(
        A.Machine.VectorBits / 8 / Widest,
        bit_floor(A.SE.getUnsignedRangeMax(Count).getLimitedValue()));
    Pace->MasksTail =
        !isa<SCEVConstant>(Count) && all_of(P.liveNodes(), [&](NodeId Id) {
          const Node &N = P[Id];
          return !L.holds(N) ||
                 (N.Kind == Op::Load
                      ? N.Form.Start &&
                            (N.Form.Step->isZero() || P.isContiguous(Id)) &&
                            A.Machine.hasMaskedAccess(8 * P.bytesOf(Id))
                      : !N.What.isLibraryCall());
        });
    if (Pace->Lanes < 2 ||
        !(Pace->MasksTail ||
          require(A, P.Conditions,
                  {CmpInst::ICMP_UGE, Count, A.constant(Pace->Lanes)})))
      return false;
  }
  return true;
}

} // namespace lanewise
