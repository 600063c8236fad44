// The code in front of each strip: its guards, and how long it may be.
#include "analysis/Hints.h"
#include "emit/skeleton/GuardCode.h"
#include "emit/skeleton/Strips.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise {

/// How often the cursor \p C can move on from \p Now, before it is at \p Bound.
static Value *movesUpTo(Setup &Once, const Carry &C, Value *Now, NodeId Bound) {
  Builder &At = Once.B;
  Value *Limit = At.CreateFreeze(Once.uniform(Bound));
  Value *Space = At.CreateBinaryIntrinsic(
      Intrinsic::usub_sat, Limit,
      At.CreateBitOrPointerCast(Now, Limit->getType()));
  return At.CreateUDiv(At.CreateZExt(Space, At.getInt64Ty()),
                       At.getInt64(C.its<Carry::Movement>().Step));
}

/// LLVM's code takes a container to its next growth, if that may come soon.
void Strips::declineIfNearlyFull() {
  constexpr int64_t LeastRoom = 64;
  const Loop *Around = P.Where->TheLoop->getParentLoop();
  if (!Around || !isAroundGrowth(*Around) ||
      any_of(P.EarlyLoads, std::mem_fn(&EarlyLoad::AwaitsScalarCode)))
    return;
  // The strips' own set-up loads all of this again.
  Setup AtEntry(E.A, P, Code);
  AtEntry.B.SetInsertPoint(Once.B.GetInsertBlock());
  AtEntry.loadEarly();
  for (const Carry &C : P.Carries)
    if (const auto *Cursor = C.has<Carry::Movement>())
      for (NodeId Bound : Cursor->Bounds) {
        Value *Moves = movesUpTo(AtEntry, C, AtEntry.uniform(C.Initial), Bound);
        AtEntry.bailIf(AtEntry.B.CreateFreeze(
            AtEntry.B.CreateICmpULT(Moves, constant(LeastRoom))));
      }
  Once.B.SetInsertPoint(AtEntry.B.GetInsertBlock());
}

/// Tests once what is the same for all strips, and declines if that fails. But
/// a loop that the data may end at once should not pay for it.
void Strips::checkAtEntry() {
  auto IsFixed = [&](const SCEV *Side) {
    return !Lead && (!Side || E.A.SE.isLoopInvariant(Side, P.Where->TheLoop));
  };
  SmallVector<Condition> Conditions;
  Guards Apart;
  for (const Condition &C : P.Conditions)
    (IsFixed(C.Left) && IsFixed(C.Right) ? Conditions : ConditionsOfStrip)
        .push_back(C);
  for (const DistanceGuard &D : G.Distances)
    (IsFixed(D.From) && IsFixed(D.To) ? Apart.Distances : DistancesOfStrip)
        .push_back(D);
  Once.bailIf(emitConditionsFail(Once.B, Once, Conditions));
  Once.bailIf(emitArraysConflict(Once, Apart, nullptr, nullptr));
}

void Strips::watchScalarCode() {
  for (const EarlyLoad &Early : P.EarlyLoads) {
    if (!Early.AwaitsScalarCode)
      continue;
    AllocaInst *Seen = Witnesses.emplace_back(Code.addSlot(B.getInt1Ty()));
    Builder(Seen->getNextNode()).CreateStore(B.getFalse(), Seen);
    for (Instruction &Copy : instructions(Code.function()))
      if (Code.Originals.lookup(&Copy) == P[Early.Load].Source)
        Builder(&Copy).CreateStore(B.getTrue(), Seen);
  }
}

/// Scalar code goes on, each time for twice as long, until it has made those
/// loads. Watching for them halves its speed, so it gives up after a small
/// share of the loop.
void Strips::awaitWitnesses() {
  constexpr int64_t ShareOfLoop = 16, UsualCount = 1024;
  if (Witnesses.empty())
    return;
  BasicBlock *Wait = Code.addBlock("lw.await");
  Builder Later(Wait);
  Value *Waited = Later.CreateLoad(Later.getInt64Ty(), Budget);
  Later.CreateStore(Later.CreateShl(Waited, 1), Budget);
  Value *Whole =
      P.IsCounted && E.A.SE.isLoopInvariant(P.Count, P.Where->TheLoop)
          ? Once.expand(P.Count)
          : constant(UsualCount);
  Later.CreateCondBr(Later.CreateICmpUGT(
                         Later.CreateMul(Waited, constant(ShareOfLoop)), Whole),
                     ToEnd, ToScalar);
  Code.MayStayScalar = true;
  Builder &At = Once.B;
  Value *Seen =
      At.CreateAnd(map_to_vector(Witnesses, [&](AllocaInst *Slot) -> Value * {
        return At.CreateLoad(At.getInt1Ty(), Slot);
      }));
  Once.bailIf(At.CreateNot(Seen), Wait);
}

/// Tells the set-up what piecewise forms start from.
void Strips::bindStripStart(Value *First) {
  Builder &At = Once.B;
  Once.bind(
      atStripStart(E.A, *P.Where->TheLoop, {E.A.constant(0), E.A.constant(1)}),
      First);
  for (Result Own : P.Phis) {
    if (const Node &N = P[Own.Value]; N.Kind == Op::Compute) {
      const Carry &Narrow = *P.carryOf(N.Operands[0]);
      Carried.setScalar(At, Narrow, Once.uniform(Narrow.Initial));
    }
  }
  for (const EarlyLoad &Early : P.EarlyLoads)
    for (const Carry &C : P.Carries)
      if (C.Initial != NoNode && P[C.Initial].Source == P[Early.Load].Source)
        Carried.setScalar(At, C, Once.uniform(C.Initial));
  for (const Choice &C : P.Turns.Choices) {
    auto Parts = map_to_vector(
        std::array{C.Test.Left, C.Test.Right, C.IfTrue, C.IfFalse},
        [&](const SCEV *Part) { return Once.expand(Part); });
    Once.bind(C.Select,
              At.CreateSelect(At.CreateICmp(C.Test.Holds, Parts[0], Parts[1]),
                              Parts[2], Parts[3]));
  }
}

/// The iterations from \p First whose loads stay in a page that scalar code is
/// sure to touch: this iteration's, if nothing can stop it, or else the last's.
/// A masked load proves its own page, and so must lie wholly in one.
Value *Strips::roomInPage(NodeId Id, Value *First) {
  if (P.Nested)
    return rowsInPage(Id, First);
  Builder &At = Once.B;
  const Node &N = P[Id];
  int64_t Step = smallConstant(N.Form.Step).value(), Bytes = P.bytesOf(Id);
  Value *Address = At.CreateFreeze(
      At.CreatePtrToInt(Once.evaluate(At, N.Form, First), At.getInt64Ty()));
  int64_t Touched =
      (N.precedesStops() ? 0 : -Step) + (Step > 0 ? Bytes - 1 : 0);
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

/// The same for the rows of a nest, which go by the far end of the first.
Value *Strips::rowsInPage(NodeId Id, Value *First) {
  Builder &At = Once.B;
  const Node &N = P[Id];
  SmallVector<Condition> Proved;
  Interval Row =
      P.Nested->Loops
          .reachOf({N.Form.Start, {N.Steps.begin(), N.Steps.end()}}, Proved)
          .value();
  bool Falls = smallConstant(N.Form.Step).value_or(0) < 0;
  Value *Start =
      At.CreatePtrToInt(Once.evaluate(At, N.Form, First), At.getInt64Ty());
  Value *End = At.CreateFreeze(
      At.CreateAdd(Start, Falls ? Once.expand(Row.Low)
                                : At.CreateAdd(Once.expand(Row.High),
                                               constant(P.bytesOf(Id) - 1))));
  Value *Left = At.CreateAnd(Falls ? End : At.CreateNot(End), PageBytes - 1),
        *Step = Once.expand(N.Form.Step);
  return At.CreateAdd(At.CreateUDiv(Left, Falls ? At.CreateNeg(Step) : Step),
                      constant(1));
}

/// How many iterations \p First comes after one whose vector is aligned.
Value *Strips::pastAlignment(Value *First) {
  Builder &At = Once.B;
  const Node &N = P[Aligned];
  int64_t Bytes = P.bytesOf(Aligned);
  Value *Address = At.CreateFreeze(
      At.CreatePtrToInt(Once.evaluate(At, N.Form, First), At.getInt64Ty()));
  Value *Element = At.CreateLShr(Address, Log2_64(Bytes));
  return At.CreateAnd(smallConstant(N.Form.Step) > 0 ? Element
                                                     : At.CreateNot(Element),
                      S.Lanes - 1);
}

/// The stops keep what a strip adds to a checked sum within half of the range.
/// Where it starts must be within the other half.
void Strips::bailIfSumsAreLarge() {
  Builder &At = Once.B;
  for (const Carry &C : P.Carries)
    if (const auto *Check = C.has<Carry::OverflowCheck>()) {
      Value *Sum = Carried.scalar(At, C);
      unsigned Bits = Sum->getType()->getIntegerBitWidth();
      Value *Bound =
          At.getInt(APInt::getOneBitSet(Bits, Bits - 1 - Check->IsSigned));
      if (Check->IsSigned)
        Sum = At.CreateBinaryIntrinsic(Intrinsic::abs, Sum, At.getFalse());
      giveUpIf(At.CreateICmpUGE(Sum, Bound));
    }
}

/// The numbers of iterations from \p First that vectors must not exceed. The
/// first is what the count leaves.
SmallVector<Value *> Strips::limitsFrom(Value *First) {
  Builder &At = Once.B;
  SmallVector<Value *> Limits{
      At.CreateBinaryIntrinsic(Intrinsic::usub_sat, Count, First)};
  if (P.Turns.Piece) // The cost model need not follow every turn of a ring.
    Limits.push_back(
        At.CreateAnd(Once.expand(P.Turns.Piece), Code.input(E.A.constant(-1))));
  for (NodeId Id : P.liveNodes())
    if (P[Id].readsAhead() && Id != Aligned)
      Limits.push_back(roomInPage(Id, At.CreateMul(First, constant(P.Rolled))));
  if (Aligned != NoNode && !mayGoBack()) // From there on, any number.
    Limits.push_back(
        At.CreateSelect(At.CreateIsNull(pastAlignment(First)), constant(-1),
                        At.CreateSub(constant(S.Lanes), pastAlignment(First))));
  return Limits;
}

void Strips::giveUpIf(Value *Fails) {
  Code.MayStayScalar |= Fails != B.getFalse();
  Once.bailIf(Fails, ToEnd);
}

/// Loads what the plan takes for invariant, and tests what it assumes.
void Strips::checkAssumptions(Value *First) {
  Builder &At = Once.B;
  awaitWitnesses();
  for (Result Own : P.Phis)
    if (Value *Kept = phiValue(At, Own))
      Once.bind(Own.Phi, Kept);
  Once.loadEarly(First);
  bindStripStart(First);
  giveUpIf(emitConditionsFail(At, Once, ConditionsOfStrip));
  bailIfSumsAreLarge();
  for (auto [Phi, Form] : P.Turns.Expected) {
    Value *Actual = Carried.scalar(At, *P.carryOf(Phi));
    Once.bailIf(At.CreateFreeze(
        At.CreateICmpNE(Actual, Once.evaluate(At, Form, First))));
  }
  Count = P.IsCounted ? Once.expand(P.Count) : Code.input(P.Count);
}

/// Returns the strip's first iteration and its length, at least one vector.
std::pair<Value *, Value *> Strips::emitSetup() {
  BasicBlock *BackOff = Code.addBlock("lw.backoff");
  B.SetInsertPoint(BackOff);
  B.CreateStore(longerBudget(), Budget);
  B.CreateBr(ToScalar);

  Builder &At = Once.B;
  Once.restartAt(ToVector, BackOff);
  Value *First = At.CreateLoad(At.getInt64Ty(), Position);
  if (!ToProbe)
    checkAssumptions(First);
  // As an input, the cost model takes it for far away, and need not follow a
  // long constant count through every strip.
  const SCEV *Longest = E.A.constant(P.Strip.value());
  Value *Room = isa_and_present<SCEVConstant>(P.SourceCount)
                    ? Code.input(Longest)
                    : Once.expand(Longest);
  SmallVector<Value *> Limits = limitsFrom(First);
  Value *Left = Limits.front();
  for (Value *Limit : Limits)
    Room = fewer(At, Room, Limit);

  Value *Vector = constant(S.Lanes / P.Rolled);
  for (const Carry &C : P.Carries)
    for (const auto *Cursor = C.has<Carry::Movement>();
         NodeId Bound :
         Cursor ? ArrayRef(Cursor->Bounds) : ArrayRef<NodeId>()) {
      Value *Moves = movesUpTo(Once, C, Carried.scalar(At, C), Bound);
      // Nothing in the loop makes more room.
      Once.bailIf(At.CreateICmpULT(Moves, Vector), ToEnd);
      Room = fewer(At, Room, Moves);
    }
  Value *End = At.CreateAdd(First, Room),
        *TooLittle = At.CreateICmpULT(Room, Vector);
  if (mayGoBack()) {
    Value *Earliest =
        At.CreateAdd(Vector, constant(P.Turns.Peels ? PeeledIterations : 0));
    TooLittle =
        At.CreateOr(At.CreateIsNull(Room), At.CreateICmpULT(End, Earliest));
    Value *Latest = At.CreateSub(End, Vector);
    if (Aligned == NoNode) {
      First = fewer(At, First, Latest);
    } else { // Of a minimum, the cost model would take only the known side.
      First = At.CreateSub(First, pastAlignment(First));
      First = At.CreateSelect(At.CreateICmpULT(First, Latest), First, Latest);
    }
  }
  // Scalar code finishes the loop, or takes the step into the next page.
  BasicBlock *Step = Code.addBlock("lw.step");
  B.SetInsertPoint(Step);
  if (hasFinalCount())
    when(B.CreateICmpEQ(Room, Left), "lw.last", [&] { B.CreateBr(ToEnd); });
  Value *IsOverdue = B.CreateICmpUGT(load(Position), Count);
  Value *Onward =
      Aligned == NoNode
          ? B.CreateAdd(Room, constant(1))
          : B.CreateBinaryIntrinsic(Intrinsic::umax, Room, constant(1));
  B.CreateStore(B.CreateSelect(IsOverdue, constant(BackOffIterations), Onward),
                Budget);
  B.CreateBr(ToScalar);
  Once.bailIf(TooLittle, Step);

  Value *Scale = constant(P.Rolled);
  First = At.CreateMul(First, Scale);
  End = At.CreateMul(End, Scale);
  // The next iteration could read what a branch-free filter stored and dropped.
  bool Compresses =
      any_of(P.Effects, [&](NodeId Id) { return P[Id].cursor() != NoNode; });
  Value *Reach = At.CreateAdd(End, constant(Compresses));
  auto BailIf = [&](const Guards &Some, bool MayPassLater) {
    Value *Fails = emitArraysConflict(Once, Some, First, Reach);
    MayPassLater ? Once.bailIf(Fails) : giveUpIf(Fails);
  };
  BailIf({.Distances = DistancesOfStrip}, P.Turns.Piece);
  if (P.Turns.GuardsEachStrip && !P.Turns.Piece) {
    // The copy that has no budget is the faster.
    Value *Fails =
        emitArraysConflict(Once, {.Extents = G.Extents}, First, Reach);
    BasicBlock *Crossing = Code.addBlock("lw.crossing");
    B.SetInsertPoint(Crossing);
    B.CreateCondBr(B.CreateICmpEQ(Room, Left), ToEnd, BackOff);
    Code.MayStayScalar = true;
    Once.bailIf(Fails, Crossing);
  } else {
    BailIf({.Extents = G.Extents}, P.Turns.Piece);
  }
  BailIf({.Ranges = G.Ranges, .Conditions = G.Conditions}, false);
  Value *Length = At.CreateSub(End, First);
  B.SetInsertPoint(Once.finish());
  return {First, Length};
}

} // namespace lanewise
