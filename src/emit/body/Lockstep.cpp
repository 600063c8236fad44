#include "emit/body/Lockstep.h"
#include "emit/Primitives.h"
#include "emit/arm/Branches.h"
#include "emit/shuffle/RowTree.h"
#include "plan/Folding.h"

using namespace llvm;

namespace lanewise {

SmallVector<const Carry *> Lockstep::carriesOf(const InnerLoop &L) const {
  return filter_to_vector<6>(
      make_pointer_range(L.Carries),
      [&](const Carry *C) { return binary_search(Live, C->Phi); });
}

Value *Lockstep::anyLane(NodeId Mask) {
  Value *Any = B.CreateOr(map_to_vector(Bodies, [&](Body &One) {
    return bothMasks(B, One.Active, One.vector(Mask));
  }));
  return foldLanes(B, {RecurKind::Or}, Any);
}

void Lockstep::setIteration(const InnerLoop &L, Value *Iteration) {
  for (Body &One : Bodies)
    One.W.Iterations[L.Level] = Iteration;
}

void Lockstep::emitTrip(const InnerLoop &L, Value *Iteration) {
  setIteration(L, Iteration);
  emitStages(L.FirstStage, L.LastStage, &L);
  for (Body &One : Bodies)
    for (const Carry *C : carriesOf(L))
      One.setLooping(C->Phi, One.vector(C->Next));
}

void Lockstep::emitBatch(const InnerLoop &L, Value *First, unsigned Batch) {
  // Goes to the iteration with the lowest address, and says if that is the
  // last.
  auto GoToLowest = [&](NodeId Id) {
    bool Falls = smallConstant(P[Id].Steps[L.Level]) < 0;
    setIteration(L, Falls ? B.CreateAdd(First, B.getInt64(Batch - 1)) : First);
    return Falls;
  };
  for (Body &One : Bodies)
    for (NodeId Id : E.Order.stage(L.FirstStage)) {
      if (!P[Id].isTransposed())
        continue;
      SmallVector<Value *> &Vectors = One.Batches[Id];
      if (P[Id].Kind == Op::Store)
        continue;
      bool Falls = GoToLowest(Id);
      Vectors = One.loadBatch(Id, Batch);
      if (Falls)
        std::ranges::reverse(Vectors);
    }
  for (unsigned Number : seq(Batch))
    emitTrip(L, B.CreateAdd(First, B.getInt64(Number)));
  for (Body &One : Bodies)
    for (auto &[Id, Stored] : std::exchange(One.Batches, {})) {
      if (Stored.empty())
        continue;
      if (GoToLowest(Id))
        std::ranges::reverse(Stored);
      One.storeBatch(Id, Stored);
    }
}

void Lockstep::noteOccupancy(const InnerLoop &L) {
  NodeId Busy = L.Continues == NoNode ? L.Entered : L.Continues;
  if (Place.Account && Busy != NoNode)
    Place.Account->noteTrip(
        B, map_to_vector(Bodies, [&](Body &One) { return One.vector(Busy); }));
}

void Lockstep::startCarries(const InnerLoop &L) {
  for (Body &One : Bodies)
    for (const Carry *C : carriesOf(L))
      One.setLooping(C->Phi, One.vector(P[C->Phi].Operands[0]));
}

void Lockstep::emitLoop(const InnerLoop &L) {
  startCarries(L);
  // A mere bound ends no loop sooner, but lets the cost model count it.
  const SCEV *Last = P.loopAt(L.Level).Last;
  const SCEV *Count = Last ? E.A.SE.getAddExpr(Last, E.A.constant(1)) : nullptr;
  Counter Range{B.getInt64(0), Count ? E.Once.expand(Count) : nullptr,
                B.getInt64(1)};
  if (Place.InnerBegin && &L == P.Inner.begin())
    Range = {Place.InnerBegin, Place.InnerEnd, Range.Step};
  emitTrips(L, Range, L.Entered == NoNode ? B.getTrue() : anyLane(L.Entered));
}

void Lockstep::emitTrips(const InnerLoop &L, Counter Range, Value *Runs) {
  // A loop that is batched is one that every lane runs.
  if (unsigned Batch =
          Bodies[0].Active ? 1 : std::min(L.batch(), Bodies[0].W.Lanes);
      Batch > 1) {
    Value *Whole =
        B.CreateAnd(B.CreateSub(Range.End, Range.Begin), -int64_t{Batch});
    Counter Batches{Range.Begin, B.CreateAdd(Range.Begin, Whole),
                    B.getInt64(Batch)};
    emitIf(B, E.Code, B.CreateIsNotNull(Whole), "lw.batch.ph", [&] {
      emitCounted(B, E.Code, Batches, "lw.batch", [&](Value *First) -> Value * {
        emitBatch(L, First, Batch);
        return nullptr;
      });
    });
    Range.Begin = Batches.End;
    Runs = B.CreateICmpNE(Range.Begin, Range.End);
  }
  emitIf(B, E.Code, Runs, "lw.inner.ph", [&] {
    emitCounted(B, E.Code, Range, "lw.inner", [&](Value *Iteration) {
      emitTrip(L, Iteration);
      noteOccupancy(L);
      return L.Continues == NoNode ? nullptr : anyLane(L.Continues);
    });
  });
}

/// Each lane of each body gets a body of its own, whose lanes run along \p L.
void Lockstep::emitAlong(const InnerLoop &L) {
  // So few trips are spelled out, and what all rows share stays in registers.
  constexpr uint64_t MostSpelledOut = 4;
  const auto &Pace = std::get<InnerLoop::InLanes>(L.Pace);
  SmallVector<const Carry *> Carries = carriesOf(L);
  SmallVector<Body, 0> Rows;
  for (Body &Parent : Bodies)
    for (unsigned Lane : seq(Parent.W.Lanes)) {
      Body &Row = Rows.emplace_back(Parent, Lane, L);
      for (const Carry *C : Carries) {
        Type *Ty = P[C->Phi].Ty;
        unsigned Share = C->has<Carry::NarrowTerms>()
                             ? termsPerSum(P[C->inputs()[0]].Ty, Ty)
                             : 1;
        Row.setLooping(C->Phi, splat(B, identityOf(C->Fold, Ty),
                                     std::max(1U, Pace.Lanes / Share)));
      }
    }
  auto Trip = [&](const Window &Next) -> Value * {
    for (Body &Row : Rows) {
      Row.moveTo(Next);
      Row.emitAll(E.Order.stage(L.FirstStage));
      for (const Carry *C : Carries)
        Row.setLooping(C->Phi, Row.nextState(*C));
    }
    return nullptr;
  };

  Value *Count = E.Once.expand(P.loopAt(L.Level).Count),
        *Lanes = B.getInt64(Pace.Lanes);
  Value *Whole = B.CreateAnd(Count, -int64_t{Pace.Lanes});
  if (auto *Known = dyn_cast<ConstantInt>(Whole);
      Known && Known->getZExtValue() <= MostSpelledOut * Pace.Lanes)
    for (uint64_t First = 0; First < Known->getZExtValue(); First += Pace.Lanes)
      Trip({B.getInt64(First)});
  else
    emitIf(B, E.Code, Pace.MasksTail ? B.CreateIsNotNull(Whole) : B.getTrue(),
           "lw.inner.ph", [&] {
             emitCounted(B, E.Code, {B.getInt64(0), Whole, Lanes}, "lw.inner",
                         [&](Value *First) { return Trip({First}); });
           });
  emitIf(B, E.Code, B.CreateICmpNE(Whole, Count), "lw.inner.last", [&] {
    Value *Left = B.CreateSub(Count, Whole);
    Trip(Pace.MasksTail ? Window{.First = Whole, .Existing = Left}
                        : Window{.First = B.CreateSub(Count, Lanes),
                                 .Repeated = B.CreateSub(Lanes, Left)});
  });

  for (auto [Number, Parent] : enumerate(Bodies))
    for (const Carry *C : Carries) {
      unsigned Own = Parent.W.Lanes;
      auto Parts =
          map_to_vector(MutableArrayRef(Rows).slice(Number * Own, Own),
                        [&](Body &Row) { return Row.looping(C->Phi); });
      Value *Totals = foldEach(B, C->Fold, Parts);
      Parent.setLooping(C->Phi, combine(B, C->Fold, Totals,
                                        Parent.vector(P[C->Phi].Operands[0])));
    }
}

void Lockstep::emitLastStage() {
  ArrayRef<NodeId> Nodes = E.Order.stage(2 * P.Inner.size());
  ArrayRef<NodeId> Eager = Nodes.take_while(
      [&](NodeId Id) { return E.Order.Time[Id] <= E.Order.EagerTime; });
  for (Body &One : Bodies)
    One.emitAll(Eager);
  if (!P.Stops.empty())
    LeaveIfStopped(Bodies);
  for (Body &One : Bodies) {
    One.emitAll(Nodes.drop_front(Eager.size()));
    One.updateCarries(); // The next vector may look back.
  }
}

void Lockstep::emitStages(unsigned First, unsigned Last,
                          const InnerLoop *Current) {
  for (unsigned Stage = First; Stage <= Last; ++Stage) {
    const auto *L = find_if(P.Inner, [&](const InnerLoop &Some) {
      return Some.FirstStage == Stage;
    });
    if (Stage == 2 * P.Inner.size())
      return emitLastStage();
    if (L == P.Inner.end() || L == Current) {
      for (Body &One : Bodies)
        One.emitAll(E.Order.stage(Stage));
      continue;
    }
    L->hasLanes() ? emitAlong(*L) : emitLoop(*L);
    setIteration(*L, nullptr);
    Stage = L->LastStage;
  }
}

void Lockstep::run(ArrayRef<Window> Vectors) {
  if (const Wavefront *Front = P.wavefront())
    return runSkewed(Vectors, Front->Lag);
  for (unsigned Row : seq(Place.Rows))
    for (Window W : Vectors) {
      W.Iterations = Place.Iterations;
      W.Row = Row;
      if (Place.Origin)
        W.First = offsetFrom(B, Place.Origin, W.First);
      Bodies.emplace_back(E, B, W);
    }
  emitStages(0, 2 * P.Inner.size(), nullptr);
}

void Lockstep::emit(Emission &E, Builder &B, const TilePlace &Place,
                    ArrayRef<Window> Vectors, StopTest Test) {
  Lockstep Tile(E, B, Place);
  Tile.LeaveIfStopped = Test;
  Tile.run(Vectors);
}

SmallVector<std::pair<PHINode *, Value *>>
Lockstep::emitForResults(Emission &E, Builder &B, const TilePlace &Place,
                         ArrayRef<Window> Vectors) {
  Lockstep Tile(E, B, Place);
  Tile.run(Vectors);
  SmallVector<std::pair<PHINode *, Value *>> Results;
  for (auto [Phi, Id] : E.P.Results)
    if (E.P[Id].Kind != Op::Induction)
      Results.emplace_back(
          Phi, concatenate(B, map_to_vector(Tile.Bodies, [&](Body &One) {
                             return One.vector(Id);
                           })));
  return Results;
}

} // namespace lanewise
