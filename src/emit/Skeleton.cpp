#include "emit/Skeleton.h"
#include "emit/Body.h"
#include "emit/GuardCode.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {
namespace {

class Skeleton {
public:
  Skeleton(const Analyses &A, const Plan &P, const Schedule &Order,
           const Shape &S, const Guards &G, Arm &Code, bool CountBodies)
      : P(P), S(S), G(G), Code(Code), Once(A, P, Code), Carried(P, Code, Once),
        E{A, P, Order, Code, Once, Carried, CountBodies}, B(A.F.getContext()) {
    B.SetCurrentDebugLocation(P.Where->location());
  }

  void emit();

private:
  Value *constant(int64_t Number) { return B.getInt64(Number); }
  Value *roundDown(Value *V, unsigned Multiple) {
    return B.CreateAnd(V, constant(-int64_t{Multiple}));
  }
  void emitSetup();
  /// Runs \p Then if \p Test holds, and goes on after it either way.
  void when(Value *Test, const Twine &Name, function_ref<void()> Then);
  /// Runs \p Then if \p Test holds, and then the region is done.
  void finishIf(Value *Test, const Twine &Name, function_ref<void()> Then);
  void emitLoop(Value *End, unsigned Lanes, unsigned Copies,
                bool RunsOnce = false);
  void emitPrefetches(Value *First, unsigned Span);
  void emitPair(Value *First, unsigned Lanes);
  void emitSizeClasses(unsigned Least, unsigned Limit);
  void emitMainLoops();
  void emitTail();
  void emitBranchless();
  void emitResults();

  const Plan &P;
  const Shape &S;
  const Guards &G;
  Arm &Code;
  Setup Once;
  CarryState Carried;
  Emission E;
  Builder B;
  Value *Count = nullptr;
  /// The first iteration that has not run yet.
  Value *Done = nullptr;
  /// Entered with the carried values narrowed to one lane.
  BasicBlock *Results = nullptr;
};

} // namespace

void Skeleton::when(Value *Test, const Twine &Name, function_ref<void()> Then) {
  if (auto *Known = dyn_cast<ConstantInt>(Test)) {
    if (Known->isOne())
      Then();
    return;
  }
  BasicBlock *Taken = Code.addBlock(Name), *After = Code.addBlock("lw.next");
  B.CreateCondBr(Test, Taken, After);
  B.SetInsertPoint(Taken);
  Then();
  if (!B.GetInsertBlock()->getTerminator())
    B.CreateBr(After);
  After->moveAfter(B.GetInsertBlock());
  B.SetInsertPoint(After);
}

void Skeleton::finishIf(Value *Test, const Twine &Name,
                        function_ref<void()> Then) {
  when(Test, Name, [&] {
    Then();
    B.CreateBr(Results);
    if (isa<Constant>(Test))
      B.SetInsertPoint(Code.addBlock("lw.dead"));
  });
}

void Skeleton::emitPrefetches(Value *First, unsigned Span) {
  // Far enough ahead to cross a page before the hardware's prefetcher can.
  constexpr int64_t Line = 64, Ahead = 4096;
  SmallVector<NodeId> Loads =
      filter_to_vector<8>(P.liveNodes(), [&](NodeId Id) {
        return P[Id].Kind == Op::Load && P[Id].Via == NoNode &&
               P[Id].Form.Start;
      });
  for (const Stream &Read : streamsOf(E.A, P, Loads)) {
    int64_t Step = smallConstant(Read.Form.Step).value_or(0);
    for (int64_t Offset = 0; Offset < std::abs(Step) * Span;
         Offset += std::max(Line, std::abs(Step))) {
      Value *Address =
          B.CreatePtrAdd(Once.evaluate(B, Read.Form, First),
                         constant(Step < 0 ? -Ahead - Offset : Ahead + Offset));
      B.CreateIntrinsic(B.getVoidTy(), Intrinsic::prefetch,
                        {Address, B.getInt32(0), B.getInt32(3), B.getInt32(1)});
    }
  }
}

/// Runs from Done to \p End, which is a whole number of trips away, or none.
void Skeleton::emitLoop(Value *End, unsigned Lanes, unsigned Copies,
                        bool RunsOnce) {
  unsigned Span = Lanes * Copies;
  Value *Begin = std::exchange(Done, End);
  RunsOnce |= isa<Constant>(Begin) && End == B.CreateAdd(Begin, constant(Span));
  auto EmitCopies = [&](Value *First, VectorLoop *Loop) {
    for (unsigned Copy : seq(Copies))
      Body(E, B,
           {B.CreateAdd(First, constant(int64_t{Copy} * Lanes)), Lanes, Loop,
            Copy});
  };
  when(B.CreateICmpNE(Begin, End), "lw.ph", [&] {
    if (RunsOnce) {
      EmitCopies(Begin, nullptr);
    } else {
      VectorLoop Loop{B.GetInsertBlock(), Begin,
                      Code.addBlock(Lanes > 1 ? "lw.body" : "lw.tail")};
      B.CreateBr(Loop.Header);
      B.SetInsertPoint(Loop.Header);
      PHINode *First = B.CreatePHI(B.getInt64Ty(), 2, "lw.index");
      if (S.Prefetch && Span == S.Lanes * S.Unroll)
        emitPrefetches(First, Span);
      EmitCopies(First, &Loop);
      Body::closeInductions(E, B, Loop, Span);
      Value *Next = B.CreateNUWAdd(First, constant(Span));
      First->addIncoming(Begin, Loop.Preheader);
      First->addIncoming(Next, B.GetInsertBlock());
      BasicBlock *After = Code.addBlock("lw.body.end");
      markAsDone(B.CreateCondBr(B.CreateICmpEQ(Next, End), After, Loop.Header),
                 P.Where->TheLoop ? P.Where->TheLoop->getLoopID() : nullptr,
                 /*MayUnroll=*/false);
      B.SetInsertPoint(After);
    }
    Carried.merge(B, Lanes, Copies);
  });
}

/// Runs the iterations from \p First on, one to two vectors of them, as a first
/// and a last vector. Neither stores until both have loaded.
void Skeleton::emitPair(Value *First, unsigned Lanes) {
  Value *Last = B.CreateSub(Count, constant(Lanes));
  Value *Repeated = B.CreateSub(B.CreateAdd(First, constant(Lanes)), Last);
  Body Front(E, B, {.First = First, .Lanes = Lanes, .DeferStores = true});
  Body Back(E, B,
            {.First = Last,
             .Lanes = Lanes,
             .Repeated = Repeated,
             .DeferStores = true});
  Front.storeDeferred();
  Back.storeDeferred();
}

/// Handles a count from \p Least to below \p Limit, both powers of two.
void Skeleton::emitSizeClasses(unsigned Least, unsigned Limit) {
  if (Least == 1 && Limit == 4 &&
      P.Carries.empty()) { // First, middle and last.
    SmallVector<Body, 0> Three;
    for (Value *First :
         {constant(0), B.CreateLShr(Count, 1), B.CreateSub(Count, constant(1))})
      Three.emplace_back(
          E, B, Window{.First = First, .Lanes = 1, .DeferStores = true});
    for (Body &One : Three)
      One.storeDeferred();
  } else if (Limit == 2 * Least) {
    Carried.open(B, Least, 1);
    if (Least == 1)
      Body(E, B, {constant(0), 1});
    else
      emitPair(constant(0), Least);
    Carried.narrow(B, Least, 1);
  } else {
    unsigned Middle = 1U << ((Log2_32(Least) + Log2_32(Limit) + 1) / 2);
    finishIf(B.CreateICmpULT(Count, constant(Middle)), "lw.short",
             [&] { emitSizeClasses(Least, Middle); });
    emitSizeClasses(Middle, Limit);
  }
}

void Skeleton::emitMainLoops() {
  // What the tail needs to be left for it.
  int64_t Kept = 0;
  if (S.Rest == Tail::Masked || S.Rest == Tail::Overlap)
    Kept = S.Rest == Tail::Masked || G.Repeatable ? 1 : S.Lanes;
  Value *Available = B.CreateSub(Count, constant(Kept));
  Carried.open(B, S.Lanes, S.Unroll);
  emitLoop(roundDown(Available, S.Lanes * S.Unroll), S.Lanes, S.Unroll);
  if (S.Unroll > 1 && S.Rest != Tail::Branchless)
    emitLoop(roundDown(Available, S.Lanes), S.Lanes, 1,
             /*RunsOnce=*/S.Unroll == 2);
}

void Skeleton::emitBranchless() {
  unsigned Span = S.Lanes * S.Unroll;
  int64_t Widest = 1;
  for (NodeId Id : P.liveNodes())
    if (P[Id].isAccess())
      Widest = std::max(Widest, P.bytesOf(Id) * P[Id].Members);
  AllocaInst *Spare =
      Code.addSlot(ArrayType::get(B.getInt8Ty(), 4 * Widest * Span));
  Spare->setAlignment(Align(16));
  // If iterations may repeat, a rung is the last whole block of its size. That
  // takes two instructions less than finding out whether the rung is needed.
  bool Repeats = G.Repeatable && G.size() == 0 && P.Effects.size() == 1;
  for (unsigned Size = Span / 2; Size > 0; Size /= 2) {
    Window W{.Lanes = std::min(Size, S.Lanes), .Spare = Spare};
    if (Repeats) {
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
      Body(E, B, W);
      W.First = B.CreateAdd(W.First, constant(W.Lanes));
    }
  }
}

void Skeleton::emitTail() {
  unsigned Lanes = S.Lanes;
  Value *Left = B.CreateSub(Count, Done);
  switch (S.Rest) {
  case Tail::Scalar:
    Carried.narrow(B, std::exchange(Lanes, 1), 1);
    emitLoop(Count, 1, 1, /*RunsOnce=*/S.Lanes == 2);
    break;
  case Tail::Masked:
    Body(E, B,
         {.First = Done,
          .Lanes = Lanes,
          .Existing = Left == constant(Lanes) ? nullptr : Left});
    break;
  case Tail::Overlap:
    if (G.Repeatable)
      Body(E, B,
           {.First = B.CreateSub(Count, constant(Lanes)),
            .Lanes = Lanes,
            .Repeated = B.CreateSub(constant(Lanes), Left)});
    else
      emitPair(Done, Lanes);
    break;
  case Tail::Ladder:
    for (; Lanes > 1; Lanes /= 2) {
      Carried.narrow(B, Lanes, Lanes / 2);
      when(B.CreateIsNotNull(B.CreateAnd(Count, Lanes / 2)), "lw.rung",
           [&] { Body(E, B, {roundDown(Count, Lanes), Lanes / 2}); });
    }
    break;
  case Tail::Branchless:
    emitBranchless();
    break;
  }
  Carried.narrow(B, Lanes, 1);
}

void Skeleton::emitResults() {
  Results->moveAfter(B.GetInsertBlock());
  B.SetInsertPoint(Results);
  Value *Last = B.CreateSub(Count, constant(1));
  if (S.RepeatLast)
    Body(E, B, {Last, 1});
  auto LastValue = [&](NodeId Id) {
    if (P[Id].Uniform)
      return Once.uniform(Id);
    if (P[Id].Kind == Op::Induction)
      return Once.evaluate(B, P[Id].Form, Last);
    return Carried.read(
        B, *find_if(P.Carries, [&](auto &C) { return C.Next == Id; }), 1);
  };
  for (NodeId Store : P.FinalStores) {
    Value *V = LastValue(P[Store].Operands[0]);
    B.CreateAlignedStore(V, Once.address(B, P[Store], Last),
                         P[Store].Alignment);
  }
  DenseMap<PHINode *, Value *> Values;
  for (auto [Phi, Id] : P.Results)
    Values[Phi] = LastValue(Id);
  auto ValueOf = [&](PHINode &Phi) { return Values.at(&Phi); };
  if (P.Resumes)
    Code.resume(Results, ValueOf);
  else
    Code.leave(Results, P.Where->Exits.front(), ValueOf);
}

void Skeleton::emitSetup() {
  Once.loadEarly();
  Count = Once.expand(P.Count);
  // A count that would reach no vector is not worth the guards' time.
  bool TailIsScalar =
      !S.ShortPath && (S.Rest == Tail::Scalar || S.Rest == Tail::Overlap);
  if (TailIsScalar && (G.size() > 0 || P.Resumes))
    Once.bailIf(Once.B.CreateICmpULT(Count, constant(S.Lanes)));
  else if (P.Resumes)
    Once.bailIf(Once.B.CreateIsNull(Count));
  if (!P.Where->Call)
    Once.bailIf(emitConditionsFail(Once.B, Once, P));
  Once.bailIf(emitArraysConflict(Once, G, Count));
  B.SetInsertPoint(Once.finish());

  if (P.Where->Call && !E.A.SE.isKnownNonZero(P.Count) &&
      !E.A.SE.isBasicBlockEntryGuardedByCond(
          P.Where->Preheader, CmpInst::ICMP_NE, P.Count, E.A.constant(0)))
    when(B.CreateIsNull(Count), "lw.empty", [&] {
      Code.leave(B.GetInsertBlock(), P.Where->Exits.front(), nullptr);
    });
}

void Skeleton::emit() {
  emitSetup();
  Results = Code.addBlock("lw.done");
  Done = constant(0);
  Value *IsShort = B.CreateICmpULT(Count, constant(S.Lanes));
  if (S.ShortPath)
    finishIf(IsShort, "lw.short", [&] { emitSizeClasses(1, S.Lanes); });
  else if (S.Rest == Tail::Overlap && G.size() == 0 && !P.Resumes)
    finishIf(IsShort, "lw.short", [&] {
      Carried.open(B, 1, 1);
      emitLoop(Count, 1, 1);
      Done = constant(0);
    });
  if (P.Where->Call) // Tested late, since a short count cannot be too long.
    when(emitConditionsFail(B, Once, P), "lw.long",
         [&] { B.CreateBr(Code.scalarCode()); });
  emitMainLoops();
  emitTail();
  B.CreateBr(Results);
  emitResults();
}

bool fitsShape(const Analyses &A, const Plan &P, const Shape &S,
               const Guards &G) {
  bool LooksBack = any_of(P.Carries, [](const Carry &C) {
    return C.Kind == Carry::Role::Previous && C.Phi != NoNode;
  });
  if ((S.repeatsIterations() && LooksBack) ||
      (S.RepeatLast && (!G.Repeatable || !P.Carries.empty())) ||
      (S.Rest == Tail::Branchless && (!P.Carries.empty() || A.isSanitized())))
    return false;
  return all_of(P.liveNodes(), [&](NodeId Id) {
    const Node &N = P[Id];
    // Lanes that hold garbage must not be able to trap.
    bool CallsUnsafely =
        N.What.isLibraryCall() &&
        !isSafeToSpeculativelyExecute(cast<Instruction>(N.Source));
    bool IsPlain = !N.isAccess() ||
                   (P.isContiguous(Id) && N.Via == NoNode &&
                    N.Form.Start->getType()->getPointerAddressSpace() == 0);
    if (S.Rest == Tail::Masked)
      return N.Members == 1 && !CallsUnsafely &&
             (!N.isAccess() || N.Group || P.isContiguous(Id) ||
              (N.Via == NoNode && getLoadStoreAddressSpace(N.Source) == 0));
    if (S.Rest == Tail::Branchless)
      return IsPlain && N.Mask == NoNode && !N.What.isDivision() &&
             !CallsUnsafely && N.Kind != Op::Identity;
    return true;
  });
}

std::unique_ptr<Arm> emitPlan(const Analyses &A, const Plan &P,
                              const Schedule &Order, const Shape &S,
                              const Guards &G, bool CountBodies) {
  auto Code = std::make_unique<Arm>(*P.Where);
  Skeleton(A, P, Order, S, G, *Code, CountBodies).emit();
  Code->seal();
  return Code;
}

std::unique_ptr<Arm> emitScalar(const Region &R) {
  auto Code = std::make_unique<Arm>(R);
  BranchInst::Create(Code->scalarCode(), &Code->function().getEntryBlock());
  Code->seal();
  return Code;
}

} // namespace lanewise
