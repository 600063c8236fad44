// A loop in which vector code and scalar code take turns.
//
//   entry --> scalar copy, for a budget of iterations --> the loop's exits
//               ^                      |
//               |                      v
//               +--- too little room - set-up, for the strip from here <--+
//               |    or a guard fails  |                                  |
//               +------ a stop ------- vector loops ----------------------+
//
// Only the scalar copy leaves, traps or throws, so that happens in the same
// iteration and with the same memory as in the source.
#include "emit/GuardCode.h"
#include "emit/Scaffold.h"

using namespace llvm;

namespace lanewise {

constexpr int64_t PageBytes = 4096;
/// After a false alarm, scalar code runs long enough to pay for the next try.
constexpr int64_t BackOffIterations = 256;
/// A search that ends at once is fastest in scalar code.
constexpr int64_t IterationsBeforeProbe = 2;

namespace {

class Strips : Scaffold {
public:
  Strips(const Analyses &A, const Blueprint &What, Arm &Code)
      : Scaffold(A, What, Code), Position(Code.addSlot(B.getInt64Ty())),
        Budget(Code.addSlot(B.getInt64Ty())) {}

  void emit();

private:
  Value *load(AllocaInst *Slot) { return B.CreateLoad(B.getInt64Ty(), Slot); }
  Value *fewer(Builder &At, Value *X, Value *Y) {
    return At.CreateBinaryIntrinsic(Intrinsic::umin, X, Y);
  }
  bool isSearch() const;
  int64_t firstBudget() const;
  void resumeScalarCode(Value *From);
  BasicBlock *addPlainScalarCode();
  void replayFrom(Value *Trip, Value *Stops);
  void emitProbe(Value *First, Value *Room);
  Value *phiValue(Builder &At, Result Own);
  void connectScalarCode();
  void bindStripStart(Value *First);
  void updateSlots();
  Value *roomInPage(NodeId Id, Value *First);
  void bailIfSumsAreLarge();
  std::pair<Value *, Value *> emitSetup();
  void emitVectorLoops(Value *First, Value *Room);

  /// In the source's iterations: the next one, and how many scalar code runs.
  AllocaInst *Position, *Budget;
  /// The header's phis that are neither carries nor affine throughout: counters
  /// that wrap, and extensions of narrower carries.
  SmallDenseMap<PHINode *, AllocaInst *> Slots;
  BasicBlock *ToScalar = nullptr, *ToVector = nullptr;
};

} // namespace

/// Whether running an iteration twice, or not to its end, changes nothing, and
/// every lane up to the first that stops is computed right.
bool Strips::isSearch() const {
  return P.Effects.empty() && P.Carries.empty() && !P.Piece &&
         none_of(P.Nodes, [](const Node &N) {
           return N.ReadsAhead && N.Mask != NoNode;
         });
}

/// The value of a phi between two strips, or null for a plain induction.
Value *Strips::phiValue(Builder &At, Result Own) {
  if (AllocaInst *Slot = Slots.lookup(Own.Phi))
    return At.CreateLoad(Own.Phi->getType(), Slot);
  const Carry *C = P.carryOf(Own.Value);
  return C ? Carried.scalar(At, *C) : nullptr;
}

/// The iterations that scalar code runs before the first strip.
int64_t Strips::firstBudget() const {
  return isSearch() && !P.Peels ? IterationsBeforeProbe : PeeledIterations;
}

void Strips::resumeScalarCode(Value *From) {
  DenseMap<PHINode *, Value *> Values;
  for (Result Own : P.Phis) {
    Value *Kept = phiValue(B, Own);
    Values[Own.Phi] = Kept ? Kept : Once.evaluate(B, P[Own.Value].Form, From);
  }
  Code.resume(B.GetInsertBlock(),
              [&](PHINode &Phi) { return Values.at(&Phi); });
}

/// The way into a copy of the loop that has no budget, and does not come back.
BasicBlock *Strips::addPlainScalarCode() {
  BasicBlock *GiveUp = Code.addBlock("lw.giveup");
  B.SetInsertPoint(GiveUp);
  Code.startAnotherCopy();
  resumeScalarCode(load(Position));
  return GiveUp;
}

void Strips::connectScalarCode() {
  for (auto [Phi, Id] : P.Phis)
    if (P[Id].Kind == Op::Compute ||
        (P[Id].Kind == Op::Induction &&
         SCEVExprContains(P[Id].Form.Start, [&](const SCEV *Part) {
           return Part == E.A.SE.getUnknown(Phi);
         })))
      Slots[Phi] = Code.addSlot(Phi->getType());
  ToVector = Code.addBlock("lw.strip");
  ToScalar = Code.addBlock("lw.handover");
  auto TakeCarries = [&](function_ref<Value *(PHINode &)> ValueOf) {
    for (auto [Phi, Id] : P.Phis)
      if (AllocaInst *Slot = Slots.lookup(Phi))
        B.CreateStore(ValueOf(*Phi), Slot);
      else if (const Carry *C = P.carryOf(Id))
        Carried.setScalar(B, *C, ValueOf(*Phi));
  };
  auto InitialOf = [&](PHINode &Phi) {
    return Code.input(Phi.getIncomingValueForBlock(P.Where->Preheader));
  };

  B.SetInsertPoint(&Code.function().getEntryBlock());
  B.CreateStore(constant(0), Position);
  B.CreateStore(constant(firstBudget()), Budget);
  TakeCarries(InitialOf);
  // What inductions need is computed here, since set-up may not have run yet.
  Once.B.SetInsertPoint(
      B.CreateBr(P.HasDataExits || P.Peels ? ToScalar : ToVector));

  B.SetInsertPoint(ToScalar);
  Value *From = load(Position), *Iterations = load(Budget);
  B.CreateStore(B.CreateAdd(From, Iterations), Position);
  resumeScalarCode(From);

  Arm::Interruption Back = Code.interruptScalarCode(Iterations);
  B.SetInsertPoint(Back.Block);
  TakeCarries([&](PHINode &Phi) { return Back.Next.at(&Phi); });
  B.CreateBr(ToVector);
}

/// Tells the set-up what piecewise forms start from.
void Strips::bindStripStart(Value *First) {
  Builder &At = Once.B;
  Once.bind(
      atStripStart(E.A, *P.Where->TheLoop, {E.A.constant(0), E.A.constant(1)}),
      First);
  for (Result Own : P.Phis) {
    if (Value *Kept = phiValue(At, Own))
      Once.bind(Own.Phi, Kept);
    if (const Node &N = P[Own.Value]; N.Kind == Op::Compute) {
      const Carry &Narrow = *P.carryOf(N.Operands[0]);
      Carried.setScalar(At, Narrow, Once.uniform(Narrow.Initial));
    }
  }
  for (const Choice &C : P.Choices) {
    auto Parts = map_to_vector(
        std::array{C.Test.Left, C.Test.Right, C.IfTrue, C.IfFalse},
        [&](const SCEV *Part) { return Once.expand(Part); });
    Once.bind(C.Select,
              At.CreateSelect(At.CreateICmp(C.Test.Holds, Parts[0], Parts[1]),
                              Parts[2], Parts[3]));
  }
}

void Strips::updateSlots() {
  for (auto [Phi, Id] : P.Phis)
    if (AllocaInst *Slot = Slots.lookup(Phi)) {
      const Node &N = P[Id];
      B.CreateStore(N.Kind == Op::Induction
                        ? Once.evaluate(B, N.Form, load(Position))
                        : apply(B, N,
                                Carried.scalar(B, *P.carryOf(N.Operands[0])), 1,
                                E.A.Machine),
                    Slot);
    }
}

/// The iterations from \p First whose loads stay in a page that scalar code is
/// sure to touch: this iteration's, if nothing can stop it, or else the last's.
/// A masked load proves its own page, and so must lie wholly in one.
Value *Strips::roomInPage(NodeId Id, Value *First) {
  Builder &At = Once.B;
  const Node &N = P[Id];
  int64_t Step = smallConstant(N.Form.Step).value(), Bytes = P.bytesOf(Id);
  Value *Address = At.CreateFreeze(
      At.CreatePtrToInt(Once.evaluate(At, N.Form, First), At.getInt64Ty()));
  int64_t Touched = (N.PrecedesStops ? 0 : -Step) + (Step > 0 ? Bytes - 1 : 0);
  if (N.Mask != NoNode)
    Touched = Step > 0 ? 0 : Bytes - 1;
  Value *InPage =
      At.CreateAnd(At.CreateAdd(Address, constant(Touched)), PageBytes - 1);
  Value *Reach =
      Step > 0
          ? At.CreateSub(constant(PageBytes + Touched - Bytes + Step), InPage)
          : At.CreateAdd(InPage, constant(-Touched - Step));
  return At.CreateUDiv(Reach, constant(std::abs(Step) * P.Rolled));
}

/// The stops bound what is added to a checked sum, but not where it starts.
void Strips::bailIfSumsAreLarge() {
  Builder &At = Once.B;
  for (const Carry &C : P.Carries)
    if (C.CheckedAsSigned) {
      Value *Sum = Carried.scalar(At, C);
      unsigned Bits = Sum->getType()->getIntegerBitWidth();
      Value *Bound = At.getIntN(Bits, uint64_t{1} << (Bits - 9));
      if (*C.CheckedAsSigned)
        Sum = At.CreateBinaryIntrinsic(Intrinsic::abs, Sum, At.getFalse());
      Once.bailIf(At.CreateICmpUGE(Sum, Bound));
    }
}

/// Notes where scalar code takes over from a vector that has \p Stops.
void Strips::replayFrom(Value *Trip, Value *Stops) {
  if (isSearch()) { // Straight to the lane that stops.
    Value *Bits = B.CreateZExt(
        B.CreateBitCast(Stops, B.getIntNTy(lanesOf(Stops))), B.getInt64Ty());
    Trip = B.CreateAdd(
        Trip, B.CreateBinaryIntrinsic(Intrinsic::cttz, Bits, B.getTrue()));
  }
  B.CreateStore(Trip, Position);
  B.CreateStore(constant(BackOffIterations), Budget);
}

/// Most searches are short. Their first iterations are tested in one step, with
/// no loop to set up and no branch on where they end.
void Strips::emitProbe(Value *First, Value *Room) {
  constexpr unsigned MostLanes = 32, MostVectors = 4;
  unsigned Lanes = std::clamp(MostLanes, S.Lanes, MostVectors * S.Lanes);
  int64_t Start = firstBudget(), Length = Lanes / P.Rolled;
  Builder &At = Once.B;
  BasicBlock *Probe = Code.addBlock("lw.probe"),
             *Rest = Code.addBlock("lw.long");
  Value *Fits = At.CreateAnd(At.CreateICmpEQ(First, constant(Start)),
                             At.CreateICmpUGE(Room, constant(Length)));
  At.SetInsertPoint(At.CreateCondBr(Fits, Probe, Rest));

  B.SetInsertPoint(Probe);
  emitLoop({constant(Start * P.Rolled), constant((Start + Length) * P.Rolled),
            Lanes, 1},
           [&](Value *Trip, Value *Stops) {
             replayFrom(Trip, Stops);
             B.CreateStore(B.CreateUDiv(load(Position), constant(P.Rolled)),
                           Position);
             B.CreateBr(ToScalar);
             B.SetInsertPoint(Code.addBlock("lw.dead"));
           });
  B.CreateStore(constant(Start + Length), Position);
  B.CreateBr(ToVector);
  At.SetInsertPoint(Rest);
}

/// Returns the strip's first iteration and its length, at least one vector.
std::pair<Value *, Value *> Strips::emitSetup() {
  BasicBlock *BackOff = Code.addBlock("lw.backoff");
  B.SetInsertPoint(BackOff);
  B.CreateStore(constant(BackOffIterations), Budget);
  B.CreateBr(ToScalar);

  // A ring that is too small for vectors stays so.
  BasicBlock *Unfit =
      P.Piece && !P.Conditions.empty() ? addPlainScalarCode() : BackOff;

  Builder &At = Once.B;
  Once.restartAt(ToVector, BackOff);
  Value *First = At.CreateLoad(At.getInt64Ty(), Position);
  Once.loadEarly();
  bindStripStart(First);
  Once.bailIf(emitConditionsFail(At, Once, P), Unfit);
  bailIfSumsAreLarge();
  for (auto [Phi, Form] : P.Expected) {
    Value *Actual = Carried.scalar(At, *P.carryOf(Phi));
    Once.bailIf(At.CreateFreeze(
        At.CreateICmpNE(Actual, Once.evaluate(At, Form, First))));
  }
  Value *Count = P.IsCounted ? Once.expand(P.Count) : Code.input(P.Count);
  Value *Left = At.CreateBinaryIntrinsic(Intrinsic::usub_sat, Count, First);
  // As an input, the cost model takes it for far away, and need not follow a
  // long constant count through every strip.
  const SCEV *Longest = E.A.constant(P.Strip.value());
  Value *Room = fewer(At, Left,
                      isa_and_present<SCEVConstant>(P.SourceCount)
                          ? Code.input(Longest)
                          : Once.expand(Longest));
  if (P.Piece) // Nor need it follow every turn of a ring.
    Room =
        fewer(At, Room,
              At.CreateAnd(Once.expand(P.Piece), Code.input(E.A.constant(-1))));
  for (NodeId Id : P.liveNodes())
    if (P[Id].ReadsAhead)
      Room = fewer(At, Room,
                   roomInPage(Id, At.CreateMul(First, constant(P.Rolled))));

  if (isSearch() && !P.HasDetours)
    emitProbe(First, Room);

  Value *Vector = constant(S.Lanes / P.Rolled);
  for (const Carry &C : P.Carries)
    for (NodeId Bound : C.Bounds) {
      Value *Limit = At.CreateFreeze(Once.uniform(Bound));
      Value *Space = At.CreateBinaryIntrinsic(
          Intrinsic::usub_sat, Limit,
          At.CreateBitOrPointerCast(Carried.scalar(At, C), Limit->getType()));
      Value *Moves = At.CreateUDiv(At.CreateZExt(Space, At.getInt64Ty()),
                                   constant(C.Distance));
      Once.bailIf(At.CreateICmpULT(Moves, Vector));
      Room = fewer(At, Room, Moves);
    }
  Value *End = At.CreateAdd(First, Room),
        *TooLittle = At.CreateICmpULT(Room, Vector);
  if (isSearch() &&
      !P.HasDetours) { // A last vector may go back over what has been searched.
    Value *Earliest =
        At.CreateAdd(Vector, constant(P.Peels ? PeeledIterations : 0));
    TooLittle =
        At.CreateOr(At.CreateIsNull(Room), At.CreateICmpULT(End, Earliest));
    First = fewer(At, First, At.CreateSub(End, Vector));
  }
  // Scalar code finishes the loop, or takes the step into the next page.
  BasicBlock *Step = Code.addBlock("lw.step");
  B.SetInsertPoint(Step);
  Value *IsOverdue = B.CreateICmpUGT(load(Position), Count);
  B.CreateStore(B.CreateSelect(IsOverdue, constant(BackOffIterations),
                               B.CreateAdd(Room, constant(1))),
                Budget);
  B.CreateBr(ToScalar);
  Once.bailIf(TooLittle, Step);

  Value *Scale = constant(P.Rolled);
  First = At.CreateMul(First, Scale);
  End = At.CreateMul(End, Scale);
  // The next iteration could read what a branch-free filter stored and dropped.
  bool Compresses =
      any_of(P.Effects, [&](NodeId Id) { return P[Id].Cursor != NoNode; });
  Once.bailIf(emitArraysConflict(Once, G, First,
                                 At.CreateAdd(End, constant(Compresses))));
  Value *Length = At.CreateSub(End, First);
  B.SetInsertPoint(Once.finish());
  return {First, Length};
}

void Strips::emitVectorLoops(Value *First, Value *Room) {
  // Here Position counts in the plan's iterations.
  B.CreateStore(constant(0), Budget);
  Carried.open(B, S.Lanes, S.Unroll);
  Value *Begin = First;
  if (S.Unroll > 1) {
    Value *End = B.CreateAdd(First, roundDown(Room, S.Lanes * S.Unroll));
    B.CreateStore(End, Position);
    emitLoop({First, End, S.Lanes, S.Unroll},
             [&](Value *Trip, Value *) { B.CreateStore(Trip, Position); });
    Begin = load(Position);
  }
  Value *End = B.CreateAdd(First, roundDown(Room, S.Lanes));
  B.CreateStore(End, Position);
  emitLoop({Begin, End, S.Lanes, 1},
           [&](Value *Trip, Value *Stops) { replayFrom(Trip, Stops); });
  Carried.close(B, S.Lanes);
  B.CreateStore(B.CreateUDiv(load(Position), constant(P.Rolled)), Position);
  updateSlots();
  B.CreateCondBr(B.CreateIsNull(load(Budget)), ToVector, ToScalar);
}

void Strips::emit() {
  connectScalarCode();
  auto [First, Room] = emitSetup();
  emitVectorLoops(First, Room);
}

void emitStrips(const Analyses &A, const Blueprint &What, Arm &Code) {
  Strips(A, What, Code).emit();
}

} // namespace lanewise
