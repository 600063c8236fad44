// A tile whose rows each lag behind the one before.
//
//   row 0:  s s s s v v v v v v              s: row by row, until the last has
//   row 1:      s s v v v v v v e e             begun
//   row 2:          v v v v v v e e e e      v: in lanes, until the first ends
//                                            e: row by row
#include "emit/body/Lockstep.h"

using namespace llvm;

namespace lanewise {

/// Keeps what the bodies have computed so far. \p Lane is the row of the only
/// body; if it is null, they have all the \p Rows.
void Lockstep::saveRows(RowStates &States, Value *Lane, unsigned Rows) {
  for (NodeId Id : Live) {
    const Node &N = P[Id];
    bool Loops = N.Kind == Op::Looping;
    if (!Loops && (N.Stage > 0 || !Bodies[0].Vectors[Id]))
      continue;
    AllocaInst *&Slot = States[Id];
    Type *Ty = withLanes(N.Ty, Rows);
    Slot = Slot ? Slot : E.Code.addSlot(Ty);
    Value *V = concatenate(B, map_to_vector(Bodies, [&](Body &One) {
                             return Loops ? One.looping(Id) : One.vector(Id);
                           }));
    B.CreateStore(Lane ? B.CreateInsertElement(B.CreateLoad(Ty, Slot), V, Lane)
                       : V,
                  Slot);
  }
}

void Lockstep::restoreRows(const RowStates &States, Value *Lane) {
  for (auto [Id, Slot] : States) {
    Value *All = B.CreateLoad(Slot->getAllocatedType(), Slot);
    for (auto [Number, One] : enumerate(Bodies)) {
      Value *V = Lane ? B.CreateExtractElement(All, Lane)
                      : slice(B, All, Number * One.W.Lanes, One.W.Lanes);
      if (P[Id].Kind == Op::Looping)
        One.setLooping(Id, V);
      else
        One.Vectors[Id] = V;
    }
  }
}

void Lockstep::runSkewed(ArrayRef<Window> Vectors, int64_t Lag) {
  const InnerLoop &L = P.Inner[0];
  unsigned Rows = Vectors.size() * Vectors[0].Lanes;
  Value *First = Vectors[0].First, *One = B.getInt64(1),
        *Count = E.Once.expand(P.loopAt(L.Level).Count);
  auto TurnTo = [&](ArrayRef<Window> Some) {
    Bodies.clear();
    for (Window W : Some) {
      W.Iterations = Place.Iterations;
      Bodies.emplace_back(E, B, W);
    }
  };
  auto StartOf = [&](Value *Row) { return B.CreateMul(Row, B.getInt64(Lag)); };
  auto EndOf = [&](Value *Row) { return B.CreateAdd(StartOf(Row), Count); };
  auto BeginRow = [&] {
    emitStages(0, 0, nullptr);
    startCarries(L);
  };
  auto Run = [&](Value *From, Value *To) {
    emitTrips(L, {From, To, One}, B.CreateICmpNE(From, To));
  };
  auto EndRow = [&] { emitStages(L.LastStage + 1, L.LastStage + 1, nullptr); };
  auto ForEachRow = [&](const Twine &Name,
                        function_ref<void(Value *, Value *)> Emit) {
    emitCounted(B, E.Code, {B.getInt64(0), B.getInt64(Rows), One}, Name,
                [&](Value *Lane) -> Value * {
                  Value *Row = B.CreateAdd(First, Lane);
                  TurnTo(Window{Row, 1});
                  Emit(Row, Lane);
                  return nullptr;
                });
  };

  Value *Begin = StartOf(B.CreateAdd(First, B.getInt64(Rows - 1))),
        *End = EndOf(First);
  if (Rows == 1) {
    TurnTo(Vectors);
    BeginRow();
    Run(Begin, End);
    return EndRow();
  }
  RowStates States;
  ForEachRow("lw.wave.start", [&](Value *Row, Value *Lane) {
    BeginRow();
    Run(StartOf(Row), Begin);
    saveRows(States, Lane, Rows);
  });
  TurnTo(Vectors);
  restoreRows(States, nullptr);
  Run(Begin, End);
  saveRows(States, nullptr, Rows);
  ForEachRow("lw.wave.end", [&](Value *Row, Value *Lane) {
    restoreRows(States, Lane);
    Run(End, EndOf(Row));
    EndRow();
  });
}

} // namespace lanewise
