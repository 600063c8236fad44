// A loop that runs from start to end in vectors.
//
//   set-up --another count, or a guard fails--> LLVM's code
//     |  \--count < lanes--> size classes ---+
//   unrolled loop                            |
//     |                                      |     scalar copy,
//   single-vector loop                       |     to take an exit
//     |                                      v       ^     |
//   tail ---------------------------------> results -+--> exit
#include "emit/skeleton/GuardCode.h"
#include "emit/skeleton/NestShapes.h"
#include "emit/skeleton/Parts.h"
#include "emit/skeleton/Scaffold.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanewise {
namespace {

class Whole : Scaffold {
public:
  Whole(const Analyses &A, const Blueprint &What, Arm &Code)
      : Scaffold(A, What, Code), Even(What.Even) {}

  void emit();
  BasicBlock *emitPart(BasicBlock *From, RowRange Rows, Bindings Buffers);

private:
  void emitBody(const Window &W) {
    if (P.Nested)
      return Lockstep::emit(E, B, Place, W);
    Body Only(E, B, W);
  }
  Value *isBelow(Builder &At, unsigned Bound);
  bool mayTie() const {
    return any_of(P.Selections,
                  [](const Selection &Some) { return !Some.When; });
  }
  Value *isUneven() {
    return B.CreateIsNotNull(B.CreateAnd(Count, S.Lanes - 1));
  }
  bool isWidthOfRows() const {
    const Loop *Around = E.A.LI.getLoopFor(P.Where->Preheader);
    return Around && !P.Where->Call && E.A.SE.isLoopInvariant(P.Count, Around);
  }
  /// Counts are often whole vectors. Where masks cost much, or the count stays
  /// put, it is worth a branch to run the last of those unmasked.
  bool skipsEmptyMask() const { return P.Nested || !P.Groups.empty(); }
  /// Otherwise a later iteration's store must come later.
  bool storesNeverCollide() const {
    return all_of(P.Effects, [&](NodeId Id) {
      return smallConstant(P[Id].Form.Step).value_or(0) != 0;
    });
  }
  bool hasVectorsInOneIteration() const {
    return P.hasTuples() || any_of(P.Effects, [&](NodeId Id) {
             return P[Id].Members > 1 && liesFarApart(P, Id, P[Id].Members);
           });
  }
  void emitSetup();
  /// Runs \p Then if \p Test holds, and then the region is done.
  void finishIf(Value *Test, const Twine &Name, function_ref<void()> Then);
  void runUntil(Value *End, unsigned Lanes, unsigned Copies,
                bool RunsOnce = false);
  void fenceLoads();
  void emitPair(Value *First, unsigned Lanes);
  void emitSizeClasses(unsigned Least, unsigned Limit);
  void runWhileLanesPay(Value *End);
  void emitMainLoops();
  void emitTail();
  void emitTiles(RowRange Rows);
  /// Emits the nest, with \p Own for some rows of the plan's own part.
  void emitNest(function_ref<void(RowRange)> Own);
  void emitNarrowNest(unsigned Lanes);
  Value *crossesPage();
  void emitMasked(Value *Left);
  void emitBranchless();
  void emitResults();

  std::optional<BreakEvenLanes> Even;
  Value *Count = nullptr;
  /// The first iteration that has not run yet.
  Value *Done = nullptr;
  /// Entered with the carried values closed.
  BasicBlock *Results = nullptr;
};

} // namespace

/// Whether the count is below \p Bound, if it is one that the plan takes.
Value *Whole::isBelow(Builder &At, unsigned Bound) {
  if (!P.Nested && Taken.Least > 0 &&
      (Taken.Least - P.Resumes) * P.Rolled >= Bound &&
      E.A.SE.getMulExpr(
          E.A.SE.getMinusSCEV(P.SourceCount, E.A.constant(P.Resumes)),
          E.A.constant(P.Rolled)) == P.Count)
    return At.getFalse();
  return At.CreateICmpULT(Count, constant(Bound));
}

void Whole::finishIf(Value *Test, const Twine &Name,
                     function_ref<void()> Then) {
  when(Test, Name, [&] {
    Then();
    B.CreateBr(Results);
    if (isa<Constant>(Test))
      B.SetInsertPoint(Code.addBlock("lw.dead"));
  });
}

void Whole::runUntil(Value *End, unsigned Lanes, unsigned Copies,
                     bool RunsOnce) {
  emitLoop({std::exchange(Done, End), End, Lanes, Copies, RunsOnce});
}

/// The back end trusts "restrict", and would move a load below a later store.
/// This fence is no instruction.
void Whole::fenceLoads() {
  if (G.MayBeInPlace)
    B.CreateFence(AtomicOrdering::Release, SyncScope::SingleThread);
}

/// Runs the iterations from \p First on, one to two vectors of them, as a first
/// and a last vector. Neither stores until both have loaded.
void Whole::emitPair(Value *First, unsigned Lanes) {
  Value *Last = B.CreateSub(Count, constant(Lanes));
  Value *Repeated = B.CreateSub(B.CreateAdd(First, constant(Lanes)), Last);
  Body Front(E, B, {.First = First, .Lanes = Lanes, .DeferStores = true});
  Window Rest{
      .First = Last, .Lanes = Lanes, .Repeated = Repeated, .DeferStores = true};
  // The width of rows is often a power of two, and a test of it is predicted.
  if (First == constant(0) && isWidthOfRows() && storesNeverCollide()) {
    when(B.CreateIsNotNull(Last), "lw.last", [&] {
      Body Back(E, B, Rest);
      fenceLoads();
      Back.storeDeferred();
    });
    fenceLoads();
    return Front.storeDeferred();
  }
  Body Back(E, B, Rest);
  fenceLoads();
  Front.storeDeferred();
  Back.storeDeferred();
}

/// Handles a count from \p Least to below \p Limit, both powers of two.
void Whole::emitSizeClasses(unsigned Least, unsigned Limit) {
  if (Least == 1 && Limit == 4 &&
      P.Carries.empty()) { // First, middle and last.
    SmallVector<Body, 0> Three;
    for (Value *First :
         {constant(0), B.CreateLShr(Count, 1), B.CreateSub(Count, constant(1))})
      Three.emplace_back(
          E, B, Window{.First = First, .Lanes = 1, .DeferStores = true});
    fenceLoads();
    for (Body &One : Three)
      One.storeDeferred();
  } else if (Limit == 2 * Least && P.Nested) {
    emitNarrowNest(Least);
  } else if (Limit == 2 * Least) {
    Carried.open(B, Least, 1);
    if (Least == 1)
      emitBody({constant(0), 1});
    else
      emitPair(constant(0), Least);
    Carried.close(B, Least);
  } else {
    unsigned Middle = 1U << ((Log2_32(Least) + Log2_32(Limit) + 1) / 2);
    finishIf(isBelow(B, Middle), "lw.short",
             [&] { emitSizeClasses(Least, Middle); });
    emitSizeClasses(Middle, Limit);
  }
}

void Whole::runWhileLanesPay(Value *End) {
  Occupancy Account(B, Code, S.Lanes, Even.value());
  auto HandOverIfLost = [&](Value *First) {
    when(Account.hasLost(B, S.Lanes * S.Unroll), "lw.uneven", [&] {
      markUnlikely(B.GetInsertBlock()->getSinglePredecessor()->getTerminator());
      Carried.merge(B, S.Lanes, S.Unroll);
      Carried.close(B, S.Lanes);
      DenseMap<PHINode *, Value *> Values;
      for (auto [Phi, Id] : P.Phis)
        if (const Carry *C = P.carryOf(Id))
          Values[Phi] = Carried.scalar(B, *C);
        else if (P[Id].Kind == Op::Induction)
          Values[Phi] = Once.evaluate(B, P[Id].Form, First);
      Code.handOver(B.GetInsertBlock(),
                    [&](PHINode &Phi) { return Values.at(&Phi); });
    });
  };
  SaveAndRestore<const Occupancy *> Watched(Place.Account, &Account);
  emitLoop({.Begin = std::exchange(Done, End),
            .End = End,
            .Lanes = S.Lanes,
            .Copies = S.Unroll,
            .BeforeTrip = HandOverIfLost});
}

void Whole::emitMainLoops() {
  // What the tail needs to be left for it.
  Value *Available = Count;
  if (S.Rest == Tail::Masked && !skipsEmptyMask())
    Available = B.CreateSub(Count, constant(1));
  else if (S.Rest == Tail::Overlap && !G.isRepeatable())
    Available = selectWithoutBranch(
        B, isUneven(), B.CreateSub(Count, constant(S.Lanes)), Count);
  Carried.open(B, S.Lanes, S.Unroll);
  Value *End = roundDown(Available, S.Lanes * S.Unroll);
  if (Even && S.CacheBytes == 0 && mayHandOver(P))
    runWhileLanesPay(End);
  else
    runUntil(End, S.Lanes, S.Unroll);
  if (S.Unroll > 1 && S.Rest != Tail::Branchless)
    runUntil(roundDown(Available, S.Lanes), S.Lanes, 1,
             /*RunsOnce=*/S.Unroll == 2);
}

void Whole::emitBranchless() {
  unsigned Span = S.Lanes * S.Unroll;
  int64_t Widest = 1;
  for (NodeId Id : P.liveNodes())
    if (P[Id].isAccess())
      Widest = std::max(Widest, P.bytesOf(Id) * P[Id].Members);
  AllocaInst *Spare = Code.addScratch(2 * Widest * Span);
  B.CreateLifetimeStart(Spare);
  // If iterations may repeat, a rung is the last whole block of its size. That
  // takes two instructions less than finding out whether the rung is needed.
  for (unsigned Size = Span / 2; Size > 0; Size /= 2) {
    Window W{.Lanes = std::min(Size, S.Lanes), .Spare = Spare};
    if (storeMayWait() && G.isRepeatable()) {
      Value *End = roundDown(Count, Size);
      W.First = B.CreateAdd(End, constant(-int64_t{Size}));
      W.Wanted = Size == 1 ? nullptr : B.CreateIsNotNull(End);
      W.Anchor = constant(0);
    } else {
      W.First = roundDown(Count, 2 * Size);
      W.Wanted = B.CreateIsNotNull(B.CreateAnd(Count, Size));
      W.Anchor = Done;
    }
    for (unsigned Left = Size; Left > 0; Left -= W.Lanes) {
      emitBody(W);
      W.First = B.CreateAdd(W.First, constant(W.Lanes));
    }
  }
  B.CreateLifetimeEnd(Spare);
}

/// Whether a whole vector from here would reach into another page. Null if that
/// does no harm, or cannot be told.
Value *Whole::crossesPage() {
  if (P.Nested || !E.A.Machine.suffers(Fault::MaskAssists))
    return nullptr;
  SmallVector<NodeId> Accesses = affineAccesses(P, Op::Load);
  append_range(Accesses, affineAccesses(P, Op::Store));
  erase_if(Accesses, [&](NodeId Id) {
    return (!P[Id].isGrouped() && !P.isContiguous(Id)) ||
           E.A.F.getDataLayout().isNonIntegralPointerType(
               P[Id].Form.Start->getType());
  });
  SmallVector<Value *> Changes;
  for (const Stream &Own : streamsOf(E.A, P, Accesses)) {
    int64_t Travel = smallConstant(Own.Form.Step).value() * (S.Lanes - 1);
    Value *Address =
        B.CreatePtrToInt(Once.evaluate(B, Own.Form, Done), B.getInt64Ty());
    auto Plus = [&](int64_t Bytes) {
      return Bytes ? B.CreateAdd(Address, constant(Bytes)) : Address;
    };
    Value *Lowest = Plus(Own.begin() + std::min<int64_t>(Travel, 0));
    Changes.push_back(B.CreateXor(
        Lowest, Plus(Own.end() - 1 + std::max<int64_t>(Travel, 0))));
  }
  return Changes.empty() ? nullptr
                         : B.CreateICmpUGE(B.CreateFreeze(B.CreateOr(Changes)),
                                           constant(PageBytes));
}

/// Lanes that are off, but lie in a page that is absent, take a microcode
/// assist of some 200 ns. So at the end of a page, the vector ends with the
/// arrays.
void Whole::emitMasked(Value *Left) {
  if (Left == constant(S.Lanes))
    return emitBody({Done, S.Lanes});
  BasicBlock *After = Code.addBlock("lw.masked.end");
  if (Value *Crosses = crossesPage())
    when(Crosses, "lw.page.end", [&] {
      markUnlikely(B.GetInsertBlock()->getSinglePredecessor()->getTerminator());
      Value *Skipped = B.CreateSub(constant(S.Lanes), Left);
      emitBody({.First = B.CreateSub(Done, Skipped),
                .Lanes = S.Lanes,
                .Existing = Left,
                .Skipped = Skipped});
      B.CreateBr(After);
    });
  emitBody({.First = Done, .Lanes = S.Lanes, .Existing = Left});
  B.CreateBr(After);
  After->moveAfter(B.GetInsertBlock());
  B.SetInsertPoint(After);
}

void Whole::emitTail() {
  unsigned Lanes = S.Lanes;
  Value *Left = B.CreateSub(Count, Done);
  switch (S.Rest) {
  case Tail::Scalar:
    Carried.narrow(B, std::exchange(Lanes, 1), 1);
    if (P.Rolled % S.Lanes)
      runUntil(Count, 1, 1, /*RunsOnce=*/S.Lanes == 2);
    break;
  case Tail::Masked:
    when(skipsEmptyMask() ? isUneven() : B.getTrue(), "lw.last",
         [&] { emitMasked(Left); });
    break;
  case Tail::Overlap:
    when(isUneven(), "lw.last", [&] {
      if (G.isRepeatable())
        emitBody({.First = B.CreateSub(Count, constant(Lanes)),
                  .Lanes = Lanes,
                  .Repeated = B.CreateSub(constant(Lanes), Left)});
      else
        emitPair(Done, Lanes);
    });
    break;
  case Tail::Ladder:
    for (; P.Rolled % Lanes; Lanes /= 2) {
      Carried.narrow(B, Lanes, Lanes / 2);
      when(B.CreateIsNotNull(B.CreateAnd(Count, Lanes / 2)), "lw.rung",
           [&] { emitBody({roundDown(Count, Lanes), Lanes / 2}); });
    }
    break;
  case Tail::Branchless:
    emitBranchless();
    break;
  }
  Carried.close(B, Lanes);
}

void Whole::emitResults() {
  Results->moveAfter(B.GetInsertBlock());
  B.SetInsertPoint(Results);
  if (mayTie())
    when(Carried.hasTie(B), "lw.tie", [&] {
      markUnlikely(Results->getTerminator());
      B.CreateBr(Code.declined());
    });
  Value *Last = B.CreateSub(Count, constant(1));
  if (S.RepeatLast)
    emitBody({Last, 1});
  emitFinalStores(Last);
  DenseMap<PHINode *, Value *> Values;
  for (auto [Phi, Id] : P.Results)
    Values[Phi] = lastValue(Id, Last);
  auto ValueOf = [&](PHINode &Phi) { return Values.at(&Phi); };
  if (P.Resumes)
    Code.resume(B.GetInsertBlock(), ValueOf);
  else
    Code.leave(B.GetInsertBlock(), P.Exit ? P.Exit : P.Where->Exits.front(),
               ValueOf);
}

void Whole::emitSetup() {
  declineShortCountsEarly();
  Once.loadEarly();
  declineOtherCounts();
  Count = Once.expand(P.Count);
  // A count that would reach no vector is not worth the guards' time.
  bool TailIsScalar =
      !S.ShortPath && (S.Rest == Tail::Overlap ||
                       (S.Rest == Tail::Scalar && !hasVectorsInOneIteration()));
  if (P.Nested && S.ShortPath)
    Once.declineIf(isBelow(Once.B, NarrowestTile));
  else if (P.Nested || (TailIsScalar && (G.size() > 0 || P.Resumes)))
    Once.declineIf(isBelow(Once.B, S.Lanes));
  else if (P.Resumes)
    Once.declineIf(isBelow(Once.B, 1));
  if (overlapsRows(P, S, G.isRepeatable()))
    Once.bailIf(Once.B.CreateICmpULT(
        Once.expand(P.loopAt(P.Around.back()).Count), constant(S.Rows)));
  // The first row of a tile must not end before the last has begun.
  if (const Wavefront *Front = P.wavefront())
    Once.declineIf(
        Once.B.CreateICmpULT(Once.expand(P.loopAt(1).Count),
                             constant(Front->Lag * S.Lanes * S.Unroll)));
  // Unless LLVM's code stays anyway, it is not worth its size for that.
  if (!P.Nested && (G.size() > 0 || !Taken.isAll()))
    declineCrowdedRows(Once, P);
  bailIfGuardsFail();
  B.SetInsertPoint(Once.finish());
  for (const Carry &C : P.Carries)
    if (C.Initial != NoNode)
      Carried.setScalar(B, C, Once.uniform(C.Initial));

  if (P.Where->Call && !E.A.SE.isKnownNonZero(P.Count) &&
      !E.A.SE.isBasicBlockEntryGuardedByCond(
          P.Where->Preheader, CmpInst::ICMP_NE, P.Count, E.A.constant(0)))
    when(B.CreateIsNull(Count), "lw.empty", [&] {
      Code.leave(B.GetInsertBlock(), P.Where->Exits.front(), nullptr);
    });
}

void Whole::emitTiles(RowRange Rows) {
  emitRows({E, B, S, G.isRepeatable()}, Rows,
           [&](const TilePlace &Where, Value *Length) {
             Place = Where;
             SaveAndRestore OfBlock(Count, Length);
             Done = constant(0);
             emitMainLoops();
             emitTail();
           });
}

void Whole::emitNest(function_ref<void(RowRange)> Own) {
  if (P.otherParts())
    return emitParts({E, B, S}, Own);
  Own({constant(0), Once.expand(P.SourceCount)});
}

/// Each row is a first and a last vector of so many \p Lanes.
void Whole::emitNarrowNest(unsigned Lanes) {
  Value *Last = B.CreateSub(Count, constant(Lanes));
  Window Front{constant(0), Lanes}, Back{Last, Lanes};
  auto EmitTile = [&](const TilePlace &Where, Value *) {
    if (!P.Inner.empty())
      return Lockstep::emit(E, B, Where, {Front, Back});
    Lockstep::emit(E, B, Where, Front);
    when(B.CreateIsNotNull(Last), "lw.last",
         [&] { Lockstep::emit(E, B, Where, Back); });
  };
  // Narrow rows have too few loads to share for the size of a tile.
  Shape Own = P.Inner.empty() ? Shape{.Lanes = Lanes} : S;
  emitNest([&](RowRange Rows) {
    emitRows({E, B, Own, G.isRepeatable()}, Rows, EmitTile);
  });
}

BasicBlock *Whole::emitPart(BasicBlock *From, RowRange Rows, Bindings Buffers) {
  Once.restartAt(From, nullptr);
  Once.loadEarly();
  for (auto [Buffer, Address] : Buffers)
    Once.bind(Buffer, Address);
  B.SetInsertPoint(Once.finish());
  emitTiles(Rows);
  return B.GetInsertBlock();
}

void Whole::emit() {
  emitSetup();
  Results = Code.addBlock("lw.done");
  Done = constant(0);
  Value *IsShort = isBelow(B, S.Lanes);
  if (S.ShortPath)
    finishIf(IsShort, "lw.short",
             [&] { emitSizeClasses(P.Nested ? NarrowestTile : 1, S.Lanes); });
  else if (S.Rest == Tail::Overlap && G.size() == 0 && !P.Resumes && !P.Nested)
    finishIf(IsShort, "lw.short", [&] {
      Carried.open(B, 1, 1);
      runUntil(Count, 1, 1);
      Carried.close(B, 1);
      Done = constant(0);
    });
  if (P.Where->Call) // Tested late, since a short count cannot be too long.
    when(emitConditionsFail(B, Once, P.Conditions), "lw.long",
         [&] { B.CreateBr(Code.scalarCode()); });
  if (P.Nested) {
    emitNest([&](RowRange Rows) { emitTiles(Rows); });
  } else {
    emitMainLoops();
    emitTail();
  }
  B.CreateBr(Results);
  emitResults();
}

BasicBlock *emitPart(const Analyses &A, const Blueprint &What, Arm &Code,
                     BasicBlock *From, RowRange Rows, Bindings Buffers) {
  return Whole(A, What, Code).emitPart(From, Rows, Buffers);
}

void emitWhole(const Analyses &A, const Blueprint &What, Arm &Code) {
  Whole(A, What, Code).emit();
}

} // namespace lanewise
