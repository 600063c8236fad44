// out[i] = plain[i]; if (flag[i]) out[i] = fancy[i];
//
// A masked store can cost twelve times a plain one. Stores to one element
// become a blend and one store, which needs no mask if every path has one of
// them.
#include "analysis/Aliasing.h"
#include "compat/Containers.h"
#include "plan/MaskLogic.h"
#include "plan/Streams.h"
#include "strategy/Strategies.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {

using Blocks = SmallSetVector<BasicBlock *, 8>;

static BasicBlock *firstOf(const Region &R) {
  return R.TheLoop ? R.TheLoop->getHeader() : R.Blocks.front();
}

/// The blocks that one iteration can reach from \p From, but not through
/// \p Barriers.
static Blocks reachable(const Region &R, Blocks From,
                        const Blocks &Barriers = {}) {
  for (unsigned Next = 0; Next < From.size(); ++Next)
    for (BasicBlock *To : successors(From[Next]))
      if (R.contains(To) && To != firstOf(R) && !Barriers.contains(To))
        From.insert(To);
  return From;
}

/// Whether \p X and \p Y share no byte within one iteration.
static bool lieApart(const Analyses &A, const Node &X, const Node &Y) {
  if (!X.Form.Start || X.Form.Step != Y.Form.Step || X.Members > 1)
    return false;
  auto Bytes = [&](const Node &N) {
    return static_cast<int64_t>(A.F.getDataLayout().getTypeStoreSize(N.Ty));
  };
  std::optional<int64_t> Ahead =
      constantDistance(A, X.Form.Start, Y.Form.Start);
  return Ahead && (*Ahead >= Bytes(X) || -*Ahead >= Bytes(Y));
}

enum class Delay : uint8_t { Barred, Guarded, Free };

/// Whether the store \p Early, made in \p Homes, can wait for \p Late.
static Delay delayOf(const Analyses &A, const Plan &P, const Node &Early,
                     const Blocks &Homes, const Node &Late) {
  Origin From = Early.origins()[0], To = Late.origins()[0];
  if (From.Access->getAAMetadata() != To.Access->getAAMetadata())
    return Delay::Barred;
  // The parts of a split store have no order, as no lane has two of them. That
  // would not hold of a merged one.
  if (any_of(P.Effects, [&](NodeId Id) {
        const Node &Part = P[Id];
        return &Part != &Early && &Part != &Late && !lieApart(A, Part, Early) &&
               is_contained({From.Position, To.Position},
                            Part.origins()[0].Position);
      }))
    return Delay::Barred;
  Blocks After = reachable(*P.Where, Homes);
  auto ArrayOf = [](Origin Some) {
    return getUnderlyingObject(getLoadStorePointerOperand(Some.Access));
  };
  Delay Found = From.Waited || To.Waited ? Delay::Guarded : Delay::Free;
  for (const Node &N : P.Nodes)
    for (Origin Between : N.origins()) {
      if (Between.Position <= From.Position ||
          Between.Position >= To.Position ||
          !After.contains(Between.Access->getParent()) ||
          lieApart(A, N, Early) ||
          !mayOverlap(A, *P.Where, From.Access, Between.Access))
        continue;
      // Two outputs are seldom one array. An input often is, and would fail the
      // guard.
      if (N.Kind != Op::Store || ArrayOf(Between) == ArrayOf(From))
        return Delay::Barred;
      Found = Delay::Guarded;
    }
  return Found;
}

void mergeStores(const Analyses &A, Plan &P) {
  const Region &R = *P.Where;
  if (R.TheLoop && !R.TheLoop->isInnermost())
    return;
  BasicBlock *Last = R.TheLoop ? R.TheLoop->getLoopLatch() : R.Blocks.back();
  auto Stores = filter_to_vector(P.Effects, [&](NodeId Id) {
    return P[Id].Kind == Op::Store && P[Id].cursor() == NoNode &&
           !P[Id].isUpdate() && P[Id].Via == NoNode;
  });
  DenseMap<NodeId, Blocks> Homes;
  // The parts of a store that was split do not run wherever their block does.
  bool HasParts = is_contained(P.Words, "choose");
  for (NodeId Id : Stores)
    Homes[Id].insert(P[Id].origins()[0].Access->getParent());
  for (auto [Index, Id] : enumerate(Stores)) {
    Node Early = P[Id];
    auto Later = ArrayRef(Stores).drop_front(Index + 1);
    const NodeId *Found = find_if(Later, [&](NodeId Other) {
      return P[Other].Form == Early.Form && P[Other].Ty == Early.Ty &&
             (Early.Form.Start ||
              P[Other].Operands.back() == Early.Operands.back());
    });
    if (Found == Later.end() || P[*Found].Mask == NoNode)
      continue;
    Delay Wait = delayOf(A, P, P[Id], Homes.at(Id), P[*Found]);
    if (Wait == Delay::Barred)
      continue;
    Node Late = P[*Found];
    if (Origin &Own = Late.access().Origins[0], From = Early.origins()[0];
        Wait == Delay::Guarded)
      Own.Waited =
          std::max(Own.Waited, Own.Position - From.Position + From.Waited);
    Blocks &All = Homes[*Found];
    insertAll(All, Homes.at(Id));
    Late.Operands[0] = P.select(Late.Mask, Late.Operands[0], Early.Operands[0]);
    Late.access().Alignment =
        std::min(Late.access().Alignment, Early.access().Alignment);
    Blocks Start;
    Start.insert(firstOf(R));
    bool IsAlwaysMade = coverAllLanes(P, {Early.Mask, Late.Mask}) ||
                        (!HasParts && !reachable(R, Start, All).contains(Last));
    Late.Mask =
        IsAlwaysMade
            ? NoNode
            : P.select(Early.Mask, P.constant(P[Late.Mask].Ty, 1), Late.Mask);
    P[*Found] = Late;
    erase(P.Effects, Id);
  }
}

} // namespace lanewise
