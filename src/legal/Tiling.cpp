#include "legal/Tiling.h"
#include "compat/Containers.h"

using namespace llvm;

namespace lanewise {

/// What an iteration of the nest's loop \p Level adds to \p N's address, unless
/// it picks another row.
static const SCEV *stepIn(const Plan &P, const Node &N, unsigned Level) {
  const auto *Along = find_if(
      P.Inner, [&](const InnerLoop &L) { return L.hasLanes() && L.holds(N); });
  return Level == (Along == P.Inner.end() ? P.LaneLevel : Along->Level)
             ? N.Form.Step
             : N.Steps[Level];
}

static bool movesIn(const Plan &P, const Node &N, unsigned Level) {
  return N.Picker == Level || !stepIn(P, N, Level)->isZero();
}

/// The loads whose data the next row needs too, and that move with the lanes.
static SmallVector<NodeId> sharedLoads(const Analyses &A, const Plan &P) {
  if (P.Around.empty())
    return {};
  SmallVector<NodeId> Loads = affineAccesses(P, Op::Load);
  return filter_to_vector<8>(Loads, [&](NodeId Id) {
    if (P[Id].Picker == P.Around.back())
      return false;
    const SCEV *Next =
        A.SE.getAddExpr(P[Id].Form.Start, P[Id].Steps[P.Around.back()]);
    return movesIn(P, P[Id], P.LaneLevel) && any_of(Loads, [&](NodeId Other) {
             return P[Other].Form.Start == Next &&
                    P[Other].Steps == P[Id].Steps;
           });
  });
}

bool movesWith(const Plan &P, const Node &X, const Node &Y) {
  return X.Form.Start && Y.Form.Start &&
         all_of(seq<unsigned>(P.Nested->Loops.Loops.size()),
                [&](unsigned Level) {
                  return !movesIn(P, Y, Level) ||
                         (stepIn(P, X, Level) == stepIn(P, Y, Level) &&
                          (X.Picker == Level) == (Y.Picker == Level));
                });
}

bool rowsShareLoads(const Analyses &A, const Plan &P) {
  return !sharedLoads(A, P).empty();
}

Blocking Blocking::of(const Analyses &A, const Plan &P, const Shape &S) {
  // With no rows to share them, as many streams as the hardware can prefetch.
  constexpr unsigned MostStreams = 16, BytesADepth = 1024;
  ScalarEvolution &SE = A.SE;
  Blocking Sizes;
  if (!S.CacheBytes)
    return Sizes;
  auto IsWhole = [&](const SCEV *Count, const SCEV *Block) {
    return SE.getUnsignedRangeMax(Count).ule(SE.getUnsignedRangeMin(Block));
  };
  if (!P.Inner.empty() && P.Inner[0].Level < P.Band && !P.Inner[0].hasLanes()) {
    unsigned Depth = std::max(S.CacheBytes / BytesADepth, 3U);
    Depth = P.Around.empty() ? std::min(Depth, MostStreams) : Depth;
    if (!IsWhole(P.loopAt(P.Inner[0].Level).Count, A.constant(Depth)))
      Sizes.OfInside = Depth;
  }

  // What the rows share, for one block of lanes, stays in the cache.
  const SCEV *Bytes = A.constant(0);
  for (NodeId Id : sharedLoads(A, P)) {
    const SCEV *Own = A.constant(P.bytesOf(Id));
    for (const InnerLoop &L : P.Inner) {
      const SCEV *Count = P.loopAt(L.Level).Count;
      if (Count && Sizes.OfInside && &L == P.Inner.begin())
        Count = SE.getUMinExpr(Count, A.constant(Sizes.OfInside));
      if (Count && movesIn(P, P[Id], L.Level))
        Own = SE.getMulExpr(Own, Count);
    }
    Bytes = SE.getAddExpr(Bytes, Own);
  }
  if (Bytes->isZero())
    return Sizes;
  const SCEV *Span = A.constant(int64_t{S.Lanes} * S.Unroll);
  const SCEV *Trips =
      SE.getUDivExpr(A.constant(S.CacheBytes / (S.Lanes * S.Unroll)), Bytes);
  const SCEV *Block = SE.getMulExpr(SE.getUMaxExpr(Trips, A.constant(1)), Span);
  Sizes.OfLanes = IsWhole(P.Count, Block) ? nullptr : Block;
  return Sizes;
}

static Error refuseConflict(const Instruction *X, const Instruction *Y) {
  return isa<StoreInst>(X) ? refuse(Reason::Dependence, X, Y)
                           : refuse(Reason::Dependence, Y, X);
}

Expected<Guards> guardsForTiles(const Analyses &A, const Plan &P,
                                const Shape &S) {
  constexpr int64_t Any = INT64_MAX;
  Blocking Blocks = Blocking::of(A, P, S);
  SmallVector<Place> Order;
  if (Blocks.OfInside)
    Order.push_back({P.Inner[0].Level, Any});
  if (Blocks.OfLanes)
    Order.push_back({P.LaneLevel, Any});
  for (unsigned Level : P.Around)
    Order.push_back({Level, Level == P.Around.back() ? S.Rows : 1});
  Order.push_back({P.LaneLevel, int64_t{S.Lanes} * S.Unroll});
  // Only loads are left in a loop that has lanes of its own.
  for (const InnerLoop &L : P.Inner)
    Order.push_back({L.Level});

  const NestDependences &Memory = P.Nested->Memory;
  Guards G{.Ranges = Memory.Ranges};
  // Rows that no tile holds together keep their order, unless blocks or parts
  // go over them again.
  for (RangeGuard &Two : G.Ranges)
    if (Two.FirstRows == 0U && Two.SecondRows == 0U && !P.Nested->Slice &&
        Order[0].Level == 0 && Order[0].Window != Any)
      Two.Window = Order[0].Window;
  if (P.isTriangle()) // Its stores are all made by scalar code, in order.
    return G;
  if (P.wavefront()) { // Its lag keeps the order in a tile of any height.
    G.InputsStay = false;
    return G;
  }
  for (const Conflict &C : Memory.Conflicts) {
    // The distances are not those of ragged rows that are numbered anew.
    if (!keepsOrder(C, Order) || (P.isRagged() && C.Distances[0] != 0))
      return refuseConflict(C.First, C.Second);
    G.InputsStay &= isa<StoreInst>(C.First) && isa<StoreInst>(C.Second) &&
                    all_of(seq(P.Band), [&](unsigned Level) {
                      return C.Distances[Level] == 0;
                    });
  }
  return G;
}

Error checkStages(const Plan &P, const Schedule &Order) {
  auto Accesses = filter_to_vector(P.liveNodes(),
                                   [&](NodeId Id) { return P[Id].isAccess(); });
  for (NodeId X : Accesses)
    for (NodeId Y : Accesses) {
      Origin First = P[X].origins()[0], Second = P[Y].origins()[0];
      if (P[X].Stage == P[Y].Stage && First.Position < Second.Position &&
          Order.Time[X] > Order.Time[Y] &&
          P.Nested->Memory.conflict(First.Access, Second.Access))
        return refuseConflict(First.Access, Second.Access);
    }
  return Error::success();
}

} // namespace lanewise
