#include "lift/Lift.h"
#include "analysis/Hints.h"
#include "compat/Containers.h"
#include "lift/Lifter.h"
#include "lift/Limits.h"
#include "lift/Recurrences.h"
#include "lift/StoredState.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {
namespace {

class LoopLifter : Lifter {
public:
  LoopLifter(const Analyses &A, const Region &R, const LoopFacts &Facts);
  Expected<Plan> run();

private:
  bool isInvariant(const Value *V) const override {
    return Facts.Values.isInvariant(V);
  }
  Value *originalOf(Value *V) const override {
    return Facts.Values.originalOf(V);
  }
  NodeId maskOf(BasicBlock *Block) override {
    return Masks.ofBlock(At.Inner ? At.Inner->getLoopPreheader() : Block);
  }
  bool findForm(Node &N, Value *V) override;
  NodeId addAccess(Node N) override;
  NodeId addCarried(PHINode &Phi) override {
    return P.add({.Kind = Op::Carried, .Ty = Phi.getType(), .Source = &Phi});
  }
  Expected<NodeId> liftIdentity(CallInst &Call, unsigned Argument) override;

  Error liftBlock(BasicBlock &Block);
  Error liftInnerLoop(Loop &Inner);
  NodeId addCounter(Node Load);
  void addFinalStore(NodeId Id);
  NodeId identityBehind(Value *Address) const;
  bool isAlwaysReadable(LoadInst &Load) const;

  Loop &L;
  const LoopFacts &Facts;
  InnerIteration At;
  Assumptions Assumed = Facts.Assumed;
};

} // namespace

LoopLifter::LoopLifter(const Analyses &A, const Region &R,
                       const LoopFacts &Facts)
    : Lifter(A, R), L(*R.TheLoop), Facts(Facts) {
  P.Turns.HasDataExits = !Facts.DataExits.empty();
  P.Turns.HasDetours = !Facts.Detours.empty();
  P.Turns.DetoursWrite = Facts.DetoursWrite;
  P.Resumes = !Facts.IsExact;
  Locals = findLocalArrays(A, L);
  KeepsCallsInOrder = true;
  P.Independent = isDeclaredIndependent(L);
  for (BasicBlock *From : L.blocks())
    for (BasicBlock *To : successors(From))
      if (!L.contains(To) || Facts.Detours.contains(From) ||
          Facts.Detours.contains(To))
        Masks.Untaken.insert({From, To});
  for (Loop *Row : L)
    Masks.Counted.insert(Row->getHeader());
}

NodeId LoopLifter::identityBehind(Value *Address) const {
  auto *Base =
      dyn_cast<SCEVUnknown>(A.SE.getPointerBase(A.SE.getSCEV(Address)));
  // An invariant has no node, even if the loop computes it.
  NodeId Id = Base ? lookupOr(Lifted, Base->getValue(), NoNode) : NoNode;
  return Id != NoNode && P[Id].Kind == Op::Identity ? Id : NoNode;
}

/// Whether a load under a condition may be made without it.
bool LoopLifter::isAlwaysReadable(LoadInst &Load) const {
  if (A.checksReads() || At.Inner || P.Turns.HasDataExits)
    return false;
  const SCEV *Address = A.SE.getSCEV(Load.getPointerOperand());
  for (BasicBlock *Block : Facts.Blocks)
    if (A.DT.dominates(Block, L.getLoopLatch()))
      for (Instruction &I : *Block)
        if (Value *Other = getLoadStorePointerOperand(&I);
            Other && getLoadStoreType(&I) == Load.getType() &&
            A.SE.getSCEV(Other) == Address)
          return true;
  return isDereferenceableAndAlignedInLoop(&Load, &L, A.SE, A.DT, &A.AC);
}

bool LoopLifter::findForm(Node &N, Value *V) {
  std::optional<Affine> Form =
      Facts.Values.affine(V, N.isAccess() ? &Assumed : nullptr, At);
  if (!Form)
    return false;
  N.Form = *Form;
  if (N.isAccess())
    N.Via = identityBehind(V);
  return true;
}

NodeId LoopLifter::addCounter(Node Load) {
  Node Value{.Kind = Op::Induction, .Ty = Load.Ty, .Source = Load.Source};
  Value.Form = Facts.Values.affine(Load.Source).value();
  if (Value.Form.Start == A.SE.getUnknown(Load.Source)) {
    const FixedLoad *Own = find_if(
        Facts.StateLoads, [&](auto &Some) { return Some.Load == Load.Source; });
    P.EarlyLoads.push_back({P.add(std::move(Load)), Own->Reached,
                            /*IsCarried=*/true, Own->AwaitsScalarCode,
                            Value.Form.Step});
  }
  return P.add(std::move(Value));
}

void LoopLifter::addFinalStore(NodeId Id) {
  Value *Stored = cast<StoreInst>(P[Id].Source)->getValueOperand();
  const EarlyLoad *Counter = find_if(P.EarlyLoads, [&](const EarlyLoad &Early) {
    return Early.Step && P[Early.Load].Form == P[Id].Form;
  });
  if (Counter != P.EarlyLoads.end()) {
    erase_if(P.FinalStores,
             [&](NodeId Earlier) { return P[Earlier].Form == P[Id].Form; });
    if (std::optional<Affine> Form = Facts.Values.affine(Stored)) {
      NodeId Closed = P.add({.Kind = Op::Induction,
                             .Ty = P[Id].Ty,
                             .Source = Stored,
                             .Form = *Form});
      P[Id].Operands[0] = Closed;
    }
  }
  P.FinalStores.push_back(Id);
}

NodeId LoopLifter::addAccess(Node N) {
  auto *Load = dyn_cast<LoadInst>(N.Source);
  if (Facts.Values.isCounter(N.Source))
    return addCounter(std::move(N));
  N.access().PrecedesStops = P.Stops.empty();
  if (N.Mask != NoNode && Load && N.Form.Start && isAlwaysReadable(*Load)) {
    N.Mask = NoNode;
    N.access().Alignment =
        Align(1); // It was promised only where the load runs.
  }

  bool IsFinal =
      !Load && N.Mask == NoNode && N.Form.Step && N.Form.Step->isZero();
  NodeId Id = P.add(std::move(N));
  if (IsFinal)
    addFinalStore(Id);
  else if (!Load)
    P.Effects.push_back(Id);
  for (const FixedLoad &Early : Facts.InvariantLoads)
    if (Early.Load == Load)
      P.EarlyLoads.push_back(
          {Id, Early.Reached, /*IsCarried=*/false, Early.AwaitsScalarCode});
  return Id;
}

Expected<NodeId> LoopLifter::liftIdentity(CallInst &Call, unsigned Argument) {
  Value *Address = Call.getArgOperand(Argument);
  std::optional<Affine> Form = Facts.Values.affine(Address, &Assumed, At);
  bool OthersAreFixed = all_of(Call.args(), [&](const Use &U) {
    return U.getOperandNo() == Argument || Facts.Values.isInvariant(U);
  });
  if (!Form || !OthersAreFixed || Call.hasOperandBundles() ||
      (maskOf(Call.getParent()) != NoNode &&
       !isSafeToSpeculativelyExecute(&Call)))
    return refuse(Reason::OpaqueCall, &Call);
  NodeId Id = P.add({.Kind = Op::Identity,
                     .Ty = Call.getType(),
                     .Source = &Call,
                     .Form = *Form,
                     .Via = identityBehind(Address)});
  P.Effects.push_back(Id);
  return Id;
}

Error LoopLifter::liftBlock(BasicBlock &Block) {
  if (Error Failure =
          liftFrom(At.Inner ? Block.getFirstNonPHIIt() : Block.begin()))
    return Failure;
  for (const DataExit &Exit : Facts.DataExits)
    if (Exit.From == &Block)
      P.Stops.push_back(Masks.takes(Exit));
  return Error::success();
}

/// Whether \p Inner is short enough to unroll. A longer row makes a good vector
/// loop of its own.
static bool isSmallRow(const Analyses &A, Loop &Inner) {
  constexpr unsigned MostIterations = 64, MostInstructions = 1000;
  if (Inner.getNumBlocks() != 1 || !Inner.getLoopPreheader() ||
      Inner.getParentLoop()->isLoopExiting(Inner.getHeader()))
    return false;
  unsigned Count = A.SE.getSmallConstantTripCount(&Inner);
  return Count > 0 && Count <= MostIterations &&
         Count * Inner.getHeader()->size() <= MostInstructions;
}

Error LoopLifter::liftInnerLoop(Loop &Inner) {
  BasicBlock *Body = Inner.getHeader();
  unsigned Count = A.SE.getSmallConstantTripCount(&Inner);
  for (unsigned Number = 0; Number < Count; ++Number) {
    At = {&Inner, Number};
    if (any_of(Body->phis(),
               [](PHINode &Phi) { return !fitsInLane(Phi.getType()); }))
      return refuse(Reason::UnsupportedType, &Body->front());
    SmallVector<std::pair<PHINode *, NodeId>> Entering;
    for (PHINode &Phi : Body->phis())
      Entering.emplace_back(&Phi,
                            nodeOf(Phi.getIncomingValueForBlock(
                                Number ? Body : Inner.getLoopPreheader())));
    for (auto [Phi, Id] : Entering)
      Lifted[Phi] = Id;
    if (Error Failure = liftBlock(*Body))
      return Failure;
  }
  At = {};
  return Error::success();
}

Expected<Plan> LoopLifter::run() {
  for (BasicBlock *Block : Facts.Blocks) {
    Loop *Owner = A.LI.getLoopFor(Block);
    if (Error Failure = Owner == &L ? liftBlock(*Block) : liftInnerLoop(*Owner))
      return Failure;
  }
  if (!L.isInnermost())
    P.Words.push_back("nest");
  connectResults(L, L.getExitBlock());
  stateLimits(A, Facts, Assumed, P);
  if (L.isInnermost())
    carryStoredState(A, Facts, P);
  findCycles(P);
  // What sets errno counts, even if its value does not.
  for (auto [Id, N] : enumerate(P.Nodes))
    if (N.What.isLibraryCall() && setsErrno(N.Source) &&
        !is_contained(P.liveNodes(), Id))
      return refuse(Reason::OpaqueCall, cast<Instruction>(N.Source));
  if (Error Failure = checkManagedPointers(P, A.F.getDataLayout()))
    return Failure;
  return std::move(P);
}

Expected<Plan> lift(const Analyses &A, const Region &R) {
  if (R.Call)
    return liftMemoryCall(A, R);
  if (R.isBlock())
    return liftBlock(A, R);
  if (!all_of(R.TheLoop->getSubLoops(),
              [&](Loop *Inner) { return isSmallRow(A, *Inner); }))
    return refuse(Reason::ControlFlow);
  Expected<LoopFacts> Facts = LoopFacts::of(A, *R.TheLoop);
  if (!Facts)
    return Facts.takeError();
  return LoopLifter(A, R, *Facts).run();
}

} // namespace lanewise
