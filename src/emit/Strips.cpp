// A loop in which vector code and scalar code take turns.
//
//   entry --> lead-in --> probe --+
//     |                           v
//     v     scalar copy, ------> set-up, for the strip from here <--+
//   LLVM's  for a budget <- too    |  |                             |
//   code         ^        little --+  v                             |
//                |        room     vector loops --------------------+
//                +- a false alarm -+  | an exit, the count, or a guard fails
//                                     v
//                                  scalar copy, to the end
//
// Only scalar code leaves, traps or throws, so that happens in the same
// iteration and with the same memory as in the source.
#include "emit/GuardCode.h"
#include "emit/LeadIn.h"
#include "emit/Scaffold.h"
#include "plan/Granules.h"

using namespace llvm;

namespace lanewise {

/// After a false alarm, scalar code runs long enough to pay for the next try.
constexpr int64_t BackOffIterations = 256, LongestBackOff = 4096;
/// A strip of this many iterations has paid for the false alarm that ends it.
constexpr int64_t PayingIterations = 64;
/// Early on, records are too common for vectors.
constexpr int64_t LeadInOfRecords = 128;
/// A search pays only for its probe. Any other loop also pays for its guards,
/// and for the vector that it replays.
constexpr int64_t LeadInOfSearch = 12, LeadInOfOthers = 32;

namespace {

class Strips : Scaffold {
public:
  Strips(const Analyses &A, const Blueprint &What, Arm &Code)
      : Scaffold(A, What, Code), Lead(LeadIn::of(A, P)),
        Aligned(granuleLoad(A, P)), Position(Code.addSlot(B.getInt64Ty())),
        Budget(Code.addSlot(B.getInt64Ty())) {}

  void emit();

private:
  Value *load(AllocaInst *Slot) { return B.CreateLoad(B.getInt64Ty(), Slot); }
  Value *fewer(Builder &At, Value *X, Value *Y) {
    return At.CreateBinaryIntrinsic(Intrinsic::umin, X, Y);
  }
  bool isSearch() const;
  /// Whether a last vector may go back over what has been searched.
  bool mayGoBack() const { return isSearch() && !P.HasDetours; }
  bool stopsAreExits() const;
  bool hasFinalCount() const;
  bool hasGuardsAtEntry() const;
  int64_t firstBudget() const;
  HeaderValues emitLeadIn(HeaderValues Initial);
  void resumeScalarCode(Value *From);
  void alignScalarCode();
  void addPlainScalarCode();
  void closeAt(Value *Next);
  Value *longerBudget();
  Value *budgetAfterStop(Value *Trip);
  Value *seemsSorted(Value *Trip);
  void emitReplayed(Span Range);
  SmallVector<Value *> limitsFrom(Value *First);
  void giveUpIf(Value *Fails);
  void checkAssumptions(Value *First);
  void emitProbe();
  Value *phiValue(Builder &At, Result Own);
  void connectScalarCode();
  void bindStripStart(Value *First);
  void updateSlots();
  Value *roomInPage(NodeId Id, Value *First);
  Value *pastAlignment(Value *First);
  void bailIfSumsAreLarge();
  std::pair<Value *, Value *> emitSetup();
  void emitVectorLoops(Value *First, Value *Room);

  std::optional<LeadIn> Lead;
  /// The load whose vectors must be aligned, if any.
  NodeId Aligned;
  /// In the source's iterations: the next one, and how many scalar code runs.
  AllocaInst *Position, *Budget;
  /// The header's phis that are neither carries nor affine throughout: counters
  /// that wrap, and extensions of narrower carries.
  SmallDenseMap<PHINode *, AllocaInst *> Slots;
  BasicBlock *ToScalar = nullptr, *ToVector = nullptr;
  /// Null, but for a search that has a lead-in.
  BasicBlock *ToProbe = nullptr;
  /// The way into a copy of the loop that has no budget, and does not come
  /// back.
  BasicBlock *ToEnd = nullptr;
  /// The iterations that vectors can run, as the current strip sees it.
  Value *Count = nullptr;
  /// Its first iteration; null in the probe.
  Value *StripStart = nullptr;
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

/// Whether a vector that has a stop is the last.
bool Strips::stopsAreExits() const {
  return P.HasDataExits && !P.HasDetours && P.Selections.empty() &&
         !P.holdsRecords() && none_of(P.Carries, [](const Carry &C) {
           return C.CheckedAsSigned.has_value();
         });
}

/// Whether vectors have nothing more to do once they have reached the count.
bool Strips::hasFinalCount() const {
  return P.IsCounted && !P.Piece && !P.HasDetours;
}

/// Whether what does not depend on a strip's length is tested only once. A loop
/// that the data may end at once should not pay for that.
bool Strips::hasGuardsAtEntry() const {
  return !Lead && !P.Piece && P.EarlyLoads.empty() && Slots.empty();
}

/// The iterations that scalar code runs before the first strip.
int64_t Strips::firstBudget() const {
  // A search goes back to where its vectors are aligned.
  int64_t Least = Aligned != NoNode && mayGoBack()
                      ? S.Lanes + (P.Peels ? PeeledIterations : 0)
                      : 0;
  if (!Lead)
    return std::max(Least,
                    P.holdsRecords() ? LeadInOfRecords : PeeledIterations);
  return std::max(Least, isSearch() ? LeadInOfSearch : LeadInOfOthers);
}

HeaderValues Strips::emitLeadIn(HeaderValues Initial) {
  constexpr int64_t FewestAfter = 8;
  int64_t Least =
      std::max<int64_t>(firstBudget() + FewestAfter, S.Lanes / P.Rolled);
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
  alignScalarCode();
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

  declineOtherCounts();
  if (hasGuardsAtEntry()) {
    Once.bailIf(emitConditionsFail(Once.B, Once, P));
    Once.bailIf(
        emitArraysConflict(Once, {.Distances = G.Distances}, nullptr, nullptr));
  }
  B.SetInsertPoint(Once.B.GetInsertBlock());
  TakeCarries(Lead ? emitLeadIn(Initial) : Initial);
  B.CreateStore(constant(Lead ? firstBudget() : 0), Position);
  B.CreateStore(constant(firstBudget()), Budget);
  BasicBlock *Next = ToVector;
  if (!Lead && (P.HasDataExits || P.Peels))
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
  addPlainScalarCode();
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
    if (C.CheckedAsSigned) {
      Value *Sum = Carried.scalar(At, C);
      unsigned Bits = Sum->getType()->getIntegerBitWidth();
      Value *Bound =
          At.getInt(APInt::getOneBitSet(Bits, Bits - 1 - *C.CheckedAsSigned));
      if (*C.CheckedAsSigned)
        Sum = At.CreateBinaryIntrinsic(Intrinsic::abs, Sum, At.getFalse());
      Once.bailIf(At.CreateICmpUGE(Sum, Bound));
    }
}

/// Ends a strip in front of \p Next, which counts in the plan's iterations.
void Strips::closeAt(Value *Next) {
  Carried.close(B, S.Lanes);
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

/// How long scalar code runs after a false alarm in the vector at \p Trip.
Value *Strips::budgetAfterStop(Value *Trip) {
  Value *Longer = longerBudget();
  Value *HasPaid = B.CreateICmpUGE(B.CreateSub(Trip, StripStart),
                                   constant(PayingIterations));
  return B.CreateSelect(HasPaid, constant(S.Lanes), Longer);
}

/// One early record may be chance, but hardly another right after backing off.
Value *Strips::seemsSorted(Value *Trip) {
  Value *Waited = load(Budget);
  Value *IsAgain = B.CreateICmpUGE(Waited, constant(BackOffIterations));
  Value *Run = B.CreateSub(Trip, StripStart);
  return B.CreateAnd(IsAgain, B.CreateICmpULT(Run, B.CreateLShr(Waited, 4)));
}

/// Runs \p Range, and lets scalar code take over from a vector that stops.
void Strips::emitReplayed(Span Range) {
  emitLoop(Range, [&](Value *Trip, Value *Stops) {
    if (isSearch()) { // Straight to the lane that stops.
      Value *Bits = B.CreateZExt(
          B.CreateBitCast(Stops, B.getIntNTy(lanesOf(Stops))), B.getInt64Ty());
      Trip = B.CreateAdd(
          Trip, B.CreateBinaryIntrinsic(Intrinsic::cttz, Bits, B.getTrue()));
    }
    closeAt(Trip);
    if (P.holdsRecords())
      when(seemsSorted(Trip), "lw.sorted", [&] { B.CreateBr(ToEnd); });
    B.CreateStore(StripStart && !stopsAreExits() ? budgetAfterStop(Trip)
                                                 : constant(BackOffIterations),
                  Budget);
    B.CreateBr(stopsAreExits() ? ToEnd : ToScalar);
    B.SetInsertPoint(Code.addBlock("lw.dead"));
  });
}

/// The numbers of iterations from \p First that vectors must not exceed. The
/// first is what the count leaves.
SmallVector<Value *> Strips::limitsFrom(Value *First) {
  Builder &At = Once.B;
  SmallVector<Value *> Limits{
      At.CreateBinaryIntrinsic(Intrinsic::usub_sat, Count, First)};
  if (P.Piece) // The cost model need not follow every turn of a ring.
    Limits.push_back(
        At.CreateAnd(Once.expand(P.Piece), Code.input(E.A.constant(-1))));
  for (NodeId Id : P.liveNodes())
    if (P[Id].ReadsAhead && Id != Aligned)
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
  Once.loadEarly();
  bindStripStart(First);
  // A ring that is too small for vectors stays so.
  if (!hasGuardsAtEntry())
    giveUpIf(emitConditionsFail(At, Once, P));
  bailIfSumsAreLarge();
  for (auto [Phi, Form] : P.Expected) {
    Value *Actual = Carried.scalar(At, *P.carryOf(Phi));
    Once.bailIf(At.CreateFreeze(
        At.CreateICmpNE(Actual, Once.evaluate(At, Form, First))));
  }
  Count = P.IsCounted ? Once.expand(P.Count) : Code.input(P.Count);
}

/// Most searches are short. The iterations after the lead-in are tested in one
/// step, with no loop to set up and no branch on where they end.
void Strips::emitProbe() {
  constexpr unsigned MostLanes = 32, MostVectors = 4;
  unsigned Lanes = std::clamp(MostLanes, S.Lanes, MostVectors * S.Lanes);
  int64_t Start = firstBudget(), Length = Lanes / P.Rolled;
  Builder &At = Once.B;
  Once.restartAt(ToProbe, ToEnd);
  checkAssumptions(constant(Start)); // A search stores nothing to change them.
  Value *Fits = At.CreateAnd(
      map_to_vector(limitsFrom(constant(Start)), [&](Value *Limit) {
        return At.CreateICmpUGE(Limit, constant(Length));
      }));
  BasicBlock *Probe = Code.addBlock("lw.probe");
  At.SetInsertPoint(At.CreateCondBr(Fits, Probe, ToVector));

  B.SetInsertPoint(Probe);
  emitReplayed({constant(Start * P.Rolled),
                constant((Start + Length) * P.Rolled), Lanes, 1});
  B.CreateStore(constant(Start + Length), Position);
  B.CreateBr(ToVector);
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
  if (mayGoBack()) {
    Value *Earliest =
        At.CreateAdd(Vector, constant(P.Peels ? PeeledIterations : 0));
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
      any_of(P.Effects, [&](NodeId Id) { return P[Id].Cursor != NoNode; });
  Value *Reach = At.CreateAdd(End, constant(Compresses));
  auto BailIf = [&](const Guards &Some, bool MayPassLater) {
    Value *Fails = emitArraysConflict(Once, Some, First, Reach);
    MayPassLater ? Once.bailIf(Fails) : giveUpIf(Fails);
  };
  if (!hasGuardsAtEntry())
    BailIf({.Distances = G.Distances}, P.Piece);
  BailIf({.Extents = G.Extents}, P.Piece || P.GuardsEachStrip);
  Value *Length = At.CreateSub(End, First);
  B.SetInsertPoint(Once.finish());
  return {First, Length};
}

void Strips::emitVectorLoops(Value *First, Value *Room) {
  // Here Position counts in the plan's iterations.
  Carried.open(B, S.Lanes, S.Unroll);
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
