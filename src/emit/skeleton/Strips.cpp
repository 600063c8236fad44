#include "emit/skeleton/Strips.h"

using namespace llvm;

namespace lanewise {

/// A strip of this many iterations has paid for the false alarm that ends it.
constexpr int64_t PayingIterations = 64;
/// Early on, records are too common for vectors.
constexpr int64_t LeadInOfRecords = 128;
/// A search pays only for its probe. Any other loop also pays for its guards,
/// and for the vector that it replays.
constexpr int64_t LeadInOfSearch = 12, LeadInOfOthers = 32;
/// The tile that holds the exit is wasted, and costs as much as a few rows.
constexpr int64_t LeadInOfNest = 16;

/// Whether running an iteration twice, or not to its end, changes nothing, and
/// every lane up to the first that stops is computed right.
bool Strips::isSearch() const {
  return P.Effects.empty() && P.FinalStores.empty() && P.Carries.empty() &&
         !P.Turns.Piece && none_of(P.Nodes, [](const Node &N) {
           return N.readsAhead() && N.Mask != NoNode;
         });
}

/// Whether the probe may reach past the count, and ignore those lanes. It may
/// if its loads rest only on their pages.
bool Strips::probeMayOverrun() const {
  return Lead && isSearch() && Aligned == NoNode && P.Rolled == 1 &&
         hasFinalCount() && stopsAreExits() &&
         all_of(P.liveNodes(), [&](NodeId Id) {
           const Node &N = P[Id];
           return N.Uniform || N.readsAhead() ||
                  (!N.isAccess() && !N.What.isDivision() && !N.Serial &&
                   !N.What.isLibraryCall() && N.Kind != Op::Identity);
         });
}

/// The value of a phi between two strips, or null for a plain induction.
Value *Strips::phiValue(Builder &At, Result Own) {
  if (AllocaInst *Slot = Slots.lookup(Own.Phi))
    return At.CreateLoad(Own.Phi->getType(), Slot);
  const Carry *C = P.carryOf(Own.Value);
  return C ? Carried.scalar(At, *C) : nullptr;
}

/// Whether a vector that has a stop is the last.
bool Strips::stopsAreExits() const {
  return P.Turns.HasDataExits && !P.Turns.HasDetours && P.Selections.empty() &&
         !P.holdsRecords() && none_of(P.Carries, [](const Carry &C) {
           return C.has<Carry::OverflowCheck>();
         });
}

/// Whether vectors have nothing more to do once they have reached the count.
bool Strips::hasFinalCount() const {
  return P.IsCounted && !P.Turns.Piece && !P.Turns.HasDetours;
}

/// The iterations that scalar code runs before the first strip.
int64_t Strips::firstBudget() const {
  if (P.Nested)
    return LeadInOfNest;
  // A search goes back to where its vectors are aligned.
  int64_t Least = Aligned != NoNode && mayGoBack()
                      ? S.Lanes + (P.Turns.Peels ? PeeledIterations : 0)
                      : 0;
  if (!Lead)
    return std::max(Least,
                    P.holdsRecords() ? LeadInOfRecords : PeeledIterations);
  return std::max(Least, isSearch() ? LeadInOfSearch : LeadInOfOthers);
}

HeaderValues Strips::emitLeadIn(HeaderValues Initial) {
  constexpr int64_t FewestAfter = 8;
  int64_t Least = std::max<int64_t>(firstBudget() + FewestAfter,
                                    probeMayOverrun() ? 0 : S.Lanes / P.Rolled);
  Builder &At = Once.B;
  Value *IsShort = Lead->endsWithin(Once, Least);
  if (!P.IsCounted) // This tells the cost model where the data ends the loop.
    IsShort = At.CreateOr(
        At.CreateICmpULT(Code.input(P.Count), constant(Least)), IsShort);
  Once.declineIf(IsShort);
  B.SetInsertPoint(At.GetInsertBlock());
  return Lead->emit(B, Code, firstBudget(), std::move(Initial));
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

/// A short loop that straddles a cache line takes a cycle more for each trip.
void Strips::alignScalarCode() {
  BasicBlock *Preheader = Code.scalarCode()->getSingleSuccessor();
  LLVMContext &Context = B.getContext();
  MDNode *Hint =
      MDNode::get(Context, {MDString::get(Context, "llvm.loop.align"),
                            ConstantAsMetadata::get(B.getInt32(32))});
  for (BasicBlock *Latch : predecessors(Preheader->getSingleSuccessor()))
    if (MDNode *Id = Latch->getTerminator()->getMetadata(LLVMContext::MD_loop))
      Latch->getTerminator()->setMetadata(
          LLVMContext::MD_loop, makePostTransformationMetadata(
                                    Context, Id, {"llvm.loop.align"}, Hint));
}

void Strips::addPlainScalarCode() {
  ToEnd = Code.addBlock("lw.finish");
  B.SetInsertPoint(ToEnd);
  Code.startAnotherCopy();
  resumeScalarCode(load(Position));
  if (E.A.Machine.MayAlignLoops)
    alignScalarCode();
}

void Strips::connectScalarCode() {
  for (auto [Phi, Id] : P.Phis)
    if (P[Id].Kind == Op::Compute || P[Id].Kind == Op::Input ||
        (P[Id].Kind == Op::Induction &&
         SCEVExprContains(P[Id].Form.Start, [&](const SCEV *Part) {
           return Part == E.A.SE.getUnknown(Phi);
         })))
      Slots[Phi] = Code.addSlot(Phi->getType());
  ToVector = Code.addBlock("lw.strip");
  ToScalar = Code.addBlock("lw.handover");
  auto TakeCarries = [&](const HeaderValues &Values) {
    for (auto [Phi, Id] : P.Phis)
      if (AllocaInst *Slot = Slots.lookup(Phi))
        B.CreateStore(Values.at(Phi), Slot);
      else if (const Carry *C = P.carryOf(Id))
        Carried.setScalar(B, *C, Values.at(Phi));
  };
  HeaderValues Initial;
  for (PHINode &Phi : P.Where->TheLoop->getHeader()->phis())
    Initial[&Phi] =
        Code.input(Phi.getIncomingValueForBlock(P.Where->Preheader));

  declineShortCountsEarly();
  if (P.Nested) {
    Place.Iterations.resize(P.Nested->Loops.Loops.size());
    Once.loadEarly();
  }
  declineOtherCounts();
  declineIfNearlyFull();
  P.Nested ? bailIfGuardsFail() : checkAtEntry();
  B.SetInsertPoint(Once.B.GetInsertBlock());
  TakeCarries(Lead ? emitLeadIn(Initial) : Initial);
  B.CreateStore(constant(Lead ? firstBudget() : 0), Position);
  B.CreateStore(constant(firstBudget()), Budget);
  BasicBlock *Next = ToVector;
  if (!Lead && (P.Turns.HasDataExits || P.Turns.Peels))
    Next = ToScalar;
  else if (Lead && isSearch() && Aligned == NoNode)
    Next = ToProbe = Code.addBlock("lw.search");
  // What inductions need is computed here, since set-up may not have run yet.
  Once.B.SetInsertPoint(B.CreateBr(Next));

  B.SetInsertPoint(ToScalar);
  Value *From = load(Position), *Iterations = load(Budget);
  B.CreateStore(B.CreateAdd(From, Iterations), Position);
  resumeScalarCode(From);

  Arm::Interruption Back = Code.interruptScalarCode(Iterations);
  B.SetInsertPoint(Back.Block);
  TakeCarries(Back.Next);
  B.CreateBr(ToVector);
  watchScalarCode();
  addPlainScalarCode();
}

void Strips::updateSlots() {
  for (auto [Phi, Id] : P.Phis)
    if (AllocaInst *Slot = Slots.lookup(Phi); Slot && P[Id].Kind != Op::Input) {
      const Node &N = P[Id];
      B.CreateStore(N.Kind == Op::Induction
                        ? Once.evaluate(B, N.Form, load(Position))
                        : apply(B, N,
                                Carried.scalar(B, *P.carryOf(N.Operands[0])), 1,
                                E.A.Machine),
                    Slot);
    }
}

/// Ends a strip in front of \p Next, which counts in the plan's iterations.
void Strips::closeAt(Value *Next) {
  Carried.close(B, S.Lanes);
  if (!P.FinalStores.empty())
    when(B.CreateICmpNE(Next, StripStart), "lw.final",
         [&] { emitFinalStores(B.CreateSub(Next, constant(1))); });
  B.CreateStore(B.CreateUDiv(Next, constant(P.Rolled)), Position);
  updateSlots();
}

/// Each try that fails in a row doubles the time until the next.
Value *Strips::longerBudget() {
  return fewer(B,
               B.CreateBinaryIntrinsic(Intrinsic::umax,
                                       B.CreateShl(load(Budget), 1),
                                       constant(BackOffIterations)),
               constant(LongestBackOff));
}

/// Whether the strip was worth the false alarm in the vector at \p Trip.
Value *Strips::hasPaid(Value *Trip) {
  return B.CreateICmpUGE(B.CreateSub(Trip, StripStart),
                         constant(PayingIterations));
}

/// Whether to back off again would leave much of the rest to the copy that has
/// a budget, which is slower than the one that has none.
Value *Strips::hasTriedEnough() {
  constexpr int64_t ShareOfRest = 8;
  Value *Waited = load(Budget);
  Value *Left =
      B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Count, load(Position));
  return B.CreateOr(B.CreateICmpUGE(Waited, constant(LongestBackOff)),
                    B.CreateICmpULT(Left, B.CreateMul(longerBudget(),
                                                      constant(ShareOfRest))));
}

/// One early record may be chance, but hardly another right after backing off.
Value *Strips::seemsSorted(Value *Trip) {
  Value *Waited = load(Budget);
  Value *IsAgain = B.CreateICmpUGE(Waited, constant(BackOffIterations));
  Value *Run = B.CreateSub(Trip, StripStart);
  return B.CreateAnd(IsAgain, B.CreateICmpULT(Run, B.CreateLShr(Waited, 4)));
}

/// Runs \p Range, and lets scalar code take over from a vector that stops.
void Strips::emitReplayed(Span Range, Value *Limit) {
  emitLoop(Range, [&](Value *Trip, Value *Stops) {
    if (isSearch()) { // Straight to the lane that stops.
      Value *Bits = B.CreateZExt(
          B.CreateBitCast(Stops, B.getIntNTy(lanesOf(Stops))), B.getInt64Ty());
      Trip = B.CreateAdd(
          Trip, B.CreateBinaryIntrinsic(Intrinsic::cttz, Bits, B.getTrue()));
    }
    closeAt(Limit ? fewer(B, Trip, Limit) : Trip);
    if (P.holdsRecords())
      when(seemsSorted(Trip), "lw.sorted", [&] { B.CreateBr(ToEnd); });
    if (stopsAreExits()) {
      B.CreateBr(ToEnd);
    } else {
      if (StripStart && !P.holdsRecords())
        when(B.CreateAnd(B.CreateNot(hasPaid(Trip)), hasTriedEnough()),
             "lw.hopeless", [&] {
               Code.MayStayScalar = true;
               B.CreateBr(ToEnd);
             });
      B.CreateStore(
          StripStart
              ? B.CreateSelect(hasPaid(Trip), constant(S.Lanes), longerBudget())
              : constant(BackOffIterations),
          Budget);
      B.CreateBr(ToScalar);
    }
    B.SetInsertPoint(Code.addBlock("lw.dead"));
  });
}

/// Most searches are short. The iterations after the lead-in are tested in one
/// step, with no loop to set up and no branch on where they end.
void Strips::emitProbe() {
  constexpr unsigned UsualLanes = 32, MostVectors = 4;
  unsigned Lanes = std::clamp(UsualLanes, S.Lanes, MostVectors * S.Lanes);
  int64_t Start = firstBudget(), Length = Lanes / P.Rolled;
  Builder &At = Once.B;
  Once.restartAt(ToProbe, ToEnd);
  checkAssumptions(constant(Start)); // A search stores nothing to change them.
  bool Overruns = probeMayOverrun();
  SmallVector<Value *> Limits = limitsFrom(constant(Start));
  Value *Fits =
      At.CreateICmpUGE(Limits.front(), constant(Overruns ? 1 : Length));
  for (Value *Limit : drop_begin(Limits))
    Fits = At.CreateAnd(Fits, At.CreateICmpUGE(Limit, constant(Length)));
  BasicBlock *Probe = Code.addBlock("lw.probe");
  At.SetInsertPoint(At.CreateCondBr(Fits, Probe, ToVector));

  B.SetInsertPoint(Probe);
  emitReplayed({constant(Start * P.Rolled),
                constant((Start + Length) * P.Rolled), Lanes, 1},
               Overruns ? Count : nullptr);
  if (Overruns)
    when(B.CreateICmpULE(Count, constant(Start + Length)), "lw.last", [&] {
      closeAt(Count);
      B.CreateBr(ToEnd);
    });
  B.CreateStore(constant(Start + Length), Position);
  B.CreateBr(ToVector);
}

void Strips::emitVectorLoops(Value *First, Value *Room) {
  // Here Position counts in the plan's iterations.
  Carried.open(B, S.Lanes, S.Unroll, First);
  Value *Begin = StripStart = First;
  if (S.Unroll > 1) {
    Value *End = B.CreateAdd(First, roundDown(Room, S.Lanes * S.Unroll));
    B.CreateStore(End, Position);
    emitLoop({First, End, S.Lanes, S.Unroll},
             [&](Value *Trip, Value *) { B.CreateStore(Trip, Position); });
    Begin = load(Position);
  }
  Value *End = B.CreateAdd(First, roundDown(Room, S.Lanes));
  emitReplayed({Begin, End, S.Lanes, 1});
  if (mayGoBack()) {
    End = B.CreateAdd(First, Room);
    emitReplayed({B.CreateSub(End, constant(S.Lanes)), End, S.Lanes, 1,
                  /*RunsOnce=*/true});
  }
  closeAt(End);
  if (hasFinalCount()) {
    int64_t Least = mayGoBack() ? 1 : S.Lanes / P.Rolled;
    when(B.CreateICmpULT(B.CreateSub(Count, load(Position)), constant(Least)),
         "lw.last", [&] { B.CreateBr(ToEnd); });
  }
  B.CreateBr(ToVector);
}

void Strips::emit() {
  Code.MayStayScalar = P.holdsRecords();
  connectScalarCode();
  if (ToProbe)
    emitProbe();
  auto [First, Room] = emitSetup();
  emitVectorLoops(First, Room);
}

void emitStrips(const Analyses &A, const Blueprint &What, Arm &Code) {
  Strips(A, What, Code).emit();
}

} // namespace lanewise
