#include "emit/skeleton/Scaffold.h"
#include "analysis/CheapBound.h"
#include "compat/Containers.h"
#include "emit/skeleton/GuardCode.h"
#include "emit/skeleton/NestShapes.h"

using namespace llvm;

namespace lanewise {

void Scaffold::declineShortCountsEarly() {
  if (P.Nested || !Taken.Least)
    return;
  if (std::optional<CheapBound> Test =
          cheapBound(E.A, *P.Where, P.SourceCount, Taken.Least)) {
    Value *Part = Once.expand(Test->Part);
    Once.declineIf(Once.B.CreateICmpULT(
        Part, ConstantInt::get(Part->getType(), Test->Below)));
  }
}

void Scaffold::declineOtherCounts() {
  if (Taken.isAll())
    return;
  if (P.Nested)
    return declinePoorShapes(Once, P, S, Taken);
  Builder &At = Once.B;
  Value *Count = Once.expand(P.SourceCount), *Least = At.getInt64(Taken.Least);
  Once.declineIf(Taken.isBounded()
                     ? At.CreateICmpUGT(At.CreateSub(Count, Least),
                                        At.getInt64(Taken.Most - Taken.Least))
                 : Taken.Least ? At.CreateICmpULT(Count, Least)
                               : At.getFalse());
  if (Taken.ExceptMultiplesOf)
    Once.declineIf(
        At.CreateIsNull(At.CreateAnd(Count, Taken.ExceptMultiplesOf - 1)));
}

void Scaffold::bailIfGuardsFail() {
  for (bool ReadsData : {false, true})
    if (!P.Where->Call)
      Once.bailIf(emitConditionsFail(
          Once.B, Once, filter_to_vector(P.Conditions, [&](const Condition &C) {
            return C.ReadsData == ReadsData;
          })));
  Once.bailIf(emitArraysConflict(Once, G, constant(0), Once.expand(P.Count)));
  bailIfRowsConflict(Once, Code, P, G);
}

void Scaffold::emitPrefetches(Value *First, unsigned Iterations) {
  // Far enough ahead to cross a page before the hardware's prefetcher can.
  constexpr int64_t Line = 64, Ahead = 4096;
  SmallVector<NodeId> Loads = filter_to_vector(P.liveNodes(), [&](NodeId Id) {
    return P[Id].Kind == Op::Load && P[Id].Via == NoNode && P[Id].Form.Start;
  });
  for (const Stream &Read : streamsOf(E.A, P, Loads)) {
    int64_t Step = smallConstant(Read.Form.Step).value_or(0);
    for (int64_t Offset = 0; Offset < std::abs(Step) * Iterations;
         Offset += std::max(Line, std::abs(Step))) {
      Value *Address =
          B.CreatePtrAdd(Once.evaluate(B, Read.Form, First),
                         constant(Step < 0 ? -Ahead - Offset : Ahead + Offset));
      B.CreateIntrinsic(B.getVoidTy(), Intrinsic::prefetch,
                        {Address, B.getInt32(0), B.getInt32(3), B.getInt32(1)});
    }
  }
}

void Scaffold::emitTrip(Span Range, Value *First, VectorLoop *Loop,
                        BasicBlock *After, OnStop Stopped) {
  // With the stores last, the back end can interleave the copies, and so fill
  // the waits of one with the work of another.
  bool StoresLast = P.Stops.empty() && storeMayWait() && P.Groups.empty() &&
                    !P.Nested && E.Order.Gated.empty();
  auto Windows = map_to_vector(seq(Range.Copies), [&](unsigned Copy) {
    return Window{.First =
                      B.CreateAdd(First, constant(int64_t{Copy} * Range.Lanes)),
                  .Lanes = Range.Lanes,
                  .Loop = Loop,
                  .Copy = Copy,
                  .DeferStores = StoresLast};
  });
  auto LeaveIfStopped = [&](MutableArrayRef<Body> Copies) {
    Value *Stops = Body::stopsIn(Copies);
    bool IsWide = Range.Copies == 1 &&
                  E.A.Machine.suffers(Fault::SplitsLongMasks) &&
                  lanesOf(Stops) > E.A.Machine.VectorBits / 8;
    Value *Any = IsWide ? B.CreateIsNotNull(B.CreateBitCast(
                              Stops, B.getIntNTy(lanesOf(Stops))))
                        : B.CreateOrReduce(Stops);
    when(Any, "lw.stop", [&] {
      markUnlikely(B.GetInsertBlock()->getSinglePredecessor()->getTerminator());
      Stopped(First, Stops);
      B.CreateBr(After);
    });
  };
  if (P.Nested)
    return Lockstep::emit(E, B, Place, Windows, LeaveIfStopped);
  SmallVector<Body, 0> Copies;
  for (const Window &W : Windows)
    Copies.emplace_back(E, B, W);
  for (Body &Copy : Copies)
    Copy.storeDeferred();
  if (P.Stops.empty())
    return;
  LeaveIfStopped(Copies);
  for (Body &Copy : Copies)
    Copy.finish();
}

void Scaffold::emitLoop(Span Range, OnStop Stopped) {
  unsigned Iterations = Range.Lanes * Range.Copies;
  Value *Begin = Range.Begin;
  Range.RunsOnce |= isa<Constant>(Begin) &&
                    Range.End == B.CreateAdd(Begin, constant(Iterations));
  when(B.CreateICmpNE(Begin, Range.End), "lw.ph", [&] {
    BasicBlock *After = Code.addBlock("lw.body.end");
    if (Range.RunsOnce) {
      emitTrip(Range, Begin, nullptr, After, Stopped);
      B.CreateBr(After);
    } else {
      VectorLoop Loop{B.GetInsertBlock(), Begin,
                      Code.addBlock(Iterations > 1 ? "lw.body" : "lw.tail")};
      B.CreateBr(Loop.Header);
      B.SetInsertPoint(Loop.Header);
      PHINode *First = B.CreatePHI(B.getInt64Ty(), 2, "lw.index");
      if (Range.BeforeTrip)
        Range.BeforeTrip(First);
      if (S.Prefetch && Iterations == S.Lanes * S.Unroll)
        emitPrefetches(First, Iterations);
      emitTrip(Range, First, &Loop, After, Stopped);
      Body::closeInductions(E, B, Loop, Iterations);
      Value *Next = B.CreateNUWAdd(First, constant(Iterations));
      First->addIncoming(Begin, Loop.Preheader);
      First->addIncoming(Next, B.GetInsertBlock());
      markAsDone(
          B.CreateCondBr(B.CreateICmpEQ(Next, Range.End), After, Loop.Header),
          P.Where->TheLoop ? P.Where->TheLoop->getLoopID() : nullptr,
          /*MayUnroll=*/false);
    }
    After->moveAfter(B.GetInsertBlock());
    B.SetInsertPoint(After);
    Carried.merge(B, Range.Lanes, Range.Copies);
  });
}

} // namespace lanewise
