#include "plan/Lift.h"
#include "analysis/Refusal.h"
#include "plan/Limits.h"
#include "plan/Predication.h"
#include "plan/Recurrences.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {
namespace {

class Lifter {
public:
  Lifter(const Analyses &A, const Region &R, const LoopFacts &Facts)
      : A(A), L(*R.TheLoop), Facts(Facts),
        Masks(A, L, Facts, P, [this](Value *V) { return nodeOf(V); }) {
    P.Where = &R;
    P.HasDataExits = !Facts.DataExits.empty();
    P.HasDetours = !Facts.Detours.empty();
    P.DetoursWrite = Facts.DetoursWrite;
    P.Resumes = !Facts.IsExact;

    P.Independent = L.isAnnotatedParallel();
  }

  Expected<Plan> run();

private:
  NodeId nodeOf(Value *V) {
    return Facts.Values.isInvariant(V) ? P.input(V) : Lifted.at(V);
  }
  Error liftBlock(BasicBlock &Block);
  Error liftInnerLoop(Loop &Inner);
  Expected<NodeId> liftInstruction(Instruction &I);
  Expected<NodeId> liftAccess(Instruction &I, Type *Ty, unsigned Element = 0);
  Error liftSmallVector(Instruction &I, FixedVectorType *Ty);
  NodeId elementOf(Value *V, unsigned Element);
  Expected<NodeId> liftCall(CallInst &Call);
  Expected<NodeId> liftIdentity(CallInst &Call, unsigned Argument);
  NodeId liftOperation(Instruction &I, Intrinsic::ID Callee = 0);
  NodeId identityBehind(Value *Address) const;
  bool isAlwaysReadable(LoadInst &Load) const;
  void connectResults();
  Expected<NodeId> liftCheckedPart(ExtractValueInst &Part);

  const Analyses &A;
  Loop &L;
  const LoopFacts &Facts;
  Plan P;
  Predication Masks;
  DenseMap<Value *, NodeId> Lifted;
  DenseMap<Value *, SmallVector<NodeId, 4>> Elements;
  InnerIteration At;
  Assumptions Assumed = Facts.Assumed;
  unsigned Position = 0;
};

} // namespace

static bool fitsInLane(Type *Ty) {

  return Ty->isFloatTy() || Ty->isDoubleTy() ||
         (Ty->isPointerTy() && !isSpecialPointer(Ty)) ||
         (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64);
}

static bool tilesMemory(Type *Ty, const DataLayout &DL) {
  return fitsInLane(Ty) &&
         DL.getTypeSizeInBits(Ty) == DL.getTypeAllocSizeInBits(Ty);
}

NodeId Lifter::liftOperation(Instruction &I, Intrinsic::ID Callee) {
  Operation What{.Opcode = I.getOpcode(), .Intrinsic = Callee};
  if (auto *Compare = dyn_cast<CmpInst>(&I))
    What.Predicate = Compare->getPredicate();
  if (isa<FPMathOperator>(I))
    What.Flags = I.getFastMathFlags();
  // The flags go, so keep what they were good for.
  if (isa<UIToFPInst>(I) && I.hasNonNeg())
    What.Opcode = Instruction::SIToFP;

  SmallVector<NodeId, 3> Operands;
  for (Value *V : isa<CallInst>(I) ? cast<CallInst>(I).args() : I.operands())
    Operands.push_back(nodeOf(V));
  // Their last operand is one more flag.
  if (is_contained({Intrinsic::abs, Intrinsic::ctlz, Intrinsic::cttz}, Callee))
    Operands[1] = P.constant(P[Operands[1]].Ty, 0);
  NodeId Id = P.compute(What, I.getType(), Operands, &I);
  if (P[Id].What.isDivision() && !isSafeToSpeculativelyExecute(&I)) {
    NodeId Mask = Masks.ofBlock(I.getParent());
    P[Id].Mask = Mask;
  }
  return Id;
}

NodeId Lifter::identityBehind(Value *Address) const {
  auto *Base =
      dyn_cast<SCEVUnknown>(A.SE.getPointerBase(A.SE.getSCEV(Address)));
  auto Found = Base ? Lifted.find(Base->getValue()) : Lifted.end();
  return Found != Lifted.end() && P[Found->second].Kind == Op::Identity
             ? Found->second
             : NoNode;
}

/// Whether a load under a condition may be made without it.
bool Lifter::isAlwaysReadable(LoadInst &Load) const {
  if (A.isSanitized() || At.Inner || P.HasDataExits)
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

Expected<NodeId> Lifter::liftAccess(Instruction &I, Type *Ty,
                                    unsigned Element) {
  auto *Load = dyn_cast<LoadInst>(&I);
  if (I.isVolatile() || I.isAtomic())
    return refuse(Reason::VolatileOrAtomic, &I);
  Value *Address = getLoadStorePointerOperand(&I);
  if (!tilesMemory(Ty, I.getDataLayout()) || !fitsInLane(Address->getType()))
    return refuse(Reason::UnsupportedType, &I);
  if (I.hasMetadata(LLVMContext::MD_nontemporal))
    return refuse(Reason::UnsupportedOperation, &I);

  Node N{.Kind = Load ? Op::Load : Op::Store,
         .Ty = Ty,
         .Source = &I,
         .Alignment = getLoadStoreAlignment(&I),
         .Origins = {{&I, Position++}},
         .PrecedesStops = P.Stops.empty()};
  if (!Load)
    N.Operands.push_back(Ty == getLoadStoreType(&I)
                             ? nodeOf(I.getOperand(0))
                             : elementOf(I.getOperand(0), Element));
  if (std::optional<Affine> Form = Facts.Values.affine(Address, &Assumed, At)) {
    uint64_t Offset = Element * I.getDataLayout().getTypeStoreSize(Ty);
    N.Form = {A.SE.getAddExpr(Form->Start, A.constant(Offset)), Form->Step};
    N.Alignment = commonAlignment(N.Alignment, Offset);
    N.Via = identityBehind(Address);
  } else if (Ty != getLoadStoreType(&I)) {
    return refuse(Reason::UnsupportedType, &I);
  } else {
    N.Operands.push_back(nodeOf(Address));
  }
  N.Mask = Masks.ofBlock(I.getParent());
  if (N.Mask != NoNode && Load && N.Form.Start && isAlwaysReadable(*Load)) {
    N.Mask = NoNode;
    N.Alignment = Align(1); // It was promised only where the load runs.
  }

  bool IsFinal =
      !Load && N.Mask == NoNode && N.Form.Step && N.Form.Step->isZero();
  NodeId Id = P.add(std::move(N));
  if (!Load)
    (IsFinal ? static_cast<SmallVectorImpl<NodeId> &>(P.FinalStores)
             : P.Effects)
        .push_back(Id);
  for (const InvariantLoad &Early : Facts.InvariantLoads)
    if (Early.Load == Load)
      P.EarlyLoads.push_back({Id, Early.Reached});
  return Id;
}

NodeId Lifter::elementOf(Value *V, unsigned Element) {
  if (auto Known = Elements.find(V); Known != Elements.end())
    return Known->second[Element];
  if (auto *Fixed = dyn_cast<Constant>(V);
      Fixed && Fixed->getAggregateElement(Element))
    return P.input(Fixed->getAggregateElement(Element));
  return P.compute({Instruction::ExtractElement}, V->getType()->getScalarType(),
                   {P.input(V), P.constant(A.indexType(), Element)});
}

/// Calling conventions pass a complex float as <2 x float>, and that outlives
/// inlining. Such a vector is a node for each element.
Error Lifter::liftSmallVector(Instruction &I, FixedVectorType *Ty) {
  auto *Index = isa<InsertElementInst>(I)
                    ? dyn_cast<ConstantInt>(I.getOperand(2))
                    : nullptr;
  auto *Phi = dyn_cast<PHINode>(&I);
  if (Ty->getNumElements() != 2 || !Ty->getElementType()->isFloatTy() ||
      Facts.Values.isInvariant(&I) ||
      any_of(I.users(),
             [&](User *U) { return !L.contains(cast<Instruction>(U)); }) ||
      !(isa<LoadInst, StoreInst>(I) || (Index && Index->getZExtValue() < 2) ||
        (Phi && I.getParent() != L.getHeader())))
    return refuse(Reason::UnsupportedType, &I);
  SmallVector<NodeId, 4> Parts;
  for (unsigned Element : seq(Ty->getNumElements())) {
    if (Phi)
      Parts.push_back(
          Masks.blend(*Phi, [&](Value *V) { return elementOf(V, Element); }));
    else if (Index)
      Parts.push_back(Index->equalsInt(Element)
                          ? nodeOf(I.getOperand(1))
                          : elementOf(I.getOperand(0), Element));
    else if (Error Failure = liftAccess(I, Ty->getElementType(), Element)
                                 .moveInto(Parts.emplace_back()))
      return Failure;
  }
  Elements[&I] = Parts;
  return Error::success();
}

Expected<NodeId> Lifter::liftIdentity(CallInst &Call, unsigned Argument) {
  Value *Address = Call.getArgOperand(Argument);
  std::optional<Affine> Form = Facts.Values.affine(Address, &Assumed, At);
  bool OthersAreFixed = all_of(Call.args(), [&](const Use &U) {
    return U.getOperandNo() == Argument || Facts.Values.isInvariant(U);
  });
  if (!Form || !OthersAreFixed || Call.hasOperandBundles() ||
      (Masks.ofBlock(Call.getParent()) != NoNode &&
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

Expected<NodeId> Lifter::liftCall(CallInst &Call) {
  if (std::optional<unsigned> Argument = A.Identities.addressArgument(&Call))
    return liftIdentity(Call, *Argument);
  if (isa<AssumeInst, NoAliasScopeDeclInst, PseudoProbeInst>(Call) ||
      (isa<WithOverflowInst>(Call) &&
       all_of(Call.users(), IsaPred<ExtractValueInst>) &&
       all_of(Call.users(),
              [&](User *U) { return L.contains(cast<Instruction>(U)); })))
    return NoNode;
  if (!fitsInLane(Call.getType()) || Call.hasOperandBundles() ||
      Call.mayReadOrWriteMemory() || Call.mayHaveSideEffects() ||
      !all_of(Call.args(), [](Value *V) { return fitsInLane(V->getType()); }))
    return refuse(Reason::OpaqueCall, &Call);

  if (!VFDatabase::getMappings(Call).empty()) {
    if (Masks.ofBlock(Call.getParent()) != NoNode &&
        !isSafeToSpeculativelyExecute(&Call))
      return refuse(Reason::NoVectorVariant, &Call);
    return liftOperation(Call);
  }
  Intrinsic::ID Callee = getVectorIntrinsicIDForCall(&Call, &A.TLI);
  if (!isTriviallyVectorizable(Callee))
    return refuse(Reason::OpaqueCall, &Call);
  for (const Use &U : Call.args())
    if (isVectorIntrinsicWithScalarOpAtArg(Callee, U.getOperandNo(), nullptr) &&
        !Facts.Values.isInvariant(U))
      return refuse(Reason::UnsupportedOperation, &Call);
  return liftOperation(Call, Callee);
}

/// The result or the flag of an arithmetic intrinsic that checks for overflow.
Expected<NodeId> Lifter::liftCheckedPart(ExtractValueInst &Part) {
  auto *Checked = dyn_cast<WithOverflowInst>(Part.getAggregateOperand());
  if (!Checked || !fitsInLane(Checked->getLHS()->getType()))
    return refuse(Reason::UnsupportedOperation, &Part);
  SmallVector<NodeId, 3> Operands{nodeOf(Checked->getLHS()),
                                  nodeOf(Checked->getRHS())};
  if (Part.getIndices()[0] == 0)
    return P.compute({Checked->getBinaryOp()}, Part.getType(), Operands,
                     Checked);
  return P.add({.Kind = Op::Overflows,
                .Ty = Part.getType(),
                .Operands = Operands,
                .Source = Checked,
                .What = {.Intrinsic = Checked->getIntrinsicID()}});
}

Expected<NodeId> Lifter::liftInstruction(Instruction &I) {
  bool IsAccess = isa<LoadInst, StoreInst>(I);
  if (auto *Vector = dyn_cast<FixedVectorType>(IsAccess ? getLoadStoreType(&I)
                                                        : I.getType());
      Vector && (IsAccess || !Facts.Values.isInvariant(&I))) {
    if (Error Failure = liftSmallVector(I, Vector))
      return Failure;
    return NoNode;
  }
  if (IsAccess)
    return liftAccess(I, getLoadStoreType(&I));
  if (auto *Index = isa<ExtractElementInst>(I)
                        ? dyn_cast<ConstantInt>(I.getOperand(1))
                        : nullptr;
      Index && Index->getZExtValue() < 2 && Elements.contains(I.getOperand(0)))
    return elementOf(I.getOperand(0), Index->getZExtValue());
  if (Facts.Values.isInvariant(&I))
    return NoNode;
  if (auto *Call = dyn_cast<CallInst>(&I))
    return liftCall(*Call);
  if (I.isAtomic())
    return refuse(Reason::VolatileOrAtomic, &I);
  if (!fitsInLane(I.getType()))
    return refuse(Reason::UnsupportedType, &I);

  auto *Phi = dyn_cast<PHINode>(&I);
  bool InHeader = Phi && I.getParent() == L.getHeader();
  if (I.getType()->isIntegerTy() ? !I.getType()->isIntegerTy(1) : InHeader)
    if (std::optional<Affine> Form = Facts.Values.affine(&I, nullptr, At)) {
      auto *Known = dyn_cast<SCEVConstant>(Form->Start);
      if (Known && Form->Step->isZero() && !InHeader)
        return P.input(Known->getValue());
      return P.add({.Kind = Op::Induction,
                    .Ty = I.getType(),
                    .Source = &I,
                    .Form = *Form});
    }
  if (InHeader)
    return P.add({.Kind = Op::Carried, .Ty = I.getType(), .Source = &I});
  if (Phi)
    return Masks.blend(*Phi, [&](Value *V) { return nodeOf(V); });
  if (auto *Part = dyn_cast<ExtractValueInst>(&I))
    return liftCheckedPart(*Part);
  if (!isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
           FreezeInst, GetElementPtrInst>(I))
    return refuse(Reason::UnsupportedOperation, &I);
  if (!all_of(I.operands(), [](Value *V) { return fitsInLane(V->getType()); }))
    return refuse(Reason::UnsupportedType, &I);
  return liftOperation(I);
}

Error Lifter::liftBlock(BasicBlock &Block) {
  for (Instruction &I : Block) {
    if (I.isTerminator() || (At.Inner && isa<PHINode>(I)))
      continue;
    Expected<NodeId> Id = liftInstruction(I);
    if (!Id)
      return Id.takeError();
    Lifted[&I] = *Id;
  }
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

Error Lifter::liftInnerLoop(Loop &Inner) {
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

void Lifter::connectResults() {
  BasicBlock *Latch = L.getLoopLatch();
  for (PHINode &Phi : L.getHeader()->phis()) {
    NodeId Id = nodeOf(&Phi),
           Next = nodeOf(Phi.getIncomingValueForBlock(Latch));
    if (P[Id].Kind == Op::Carried)
      P.Carries.push_back({.Phi = Id,
                           .Initial = P.input(Phi.getIncomingValueForBlock(
                               L.getLoopPreheader())),
                           .Next = Next});
    if (P[Id].Kind == Op::Induction) {
      Node After = P[Id];
      After.Form.Start = A.SE.getAddExpr(After.Form.Start, After.Form.Step);
      Next = P.add(After);
    }
    P.Phis.push_back({&Phi, Id});
    if (P.Resumes)
      P.Results.push_back({&Phi, Next});
  }
  if (!P.Resumes)
    for (PHINode &Phi : L.getExitBlock()->phis())
      P.Results.push_back({&Phi, nodeOf(Phi.getIncomingValueForBlock(Latch))});
}

Expected<Plan> Lifter::run() {
  for (BasicBlock *Block : Facts.Blocks) {
    Loop *Owner = A.LI.getLoopFor(Block);
    if (Error Failure = Owner == &L ? liftBlock(*Block) : liftInnerLoop(*Owner))
      return Failure;
  }
  if (!L.isInnermost())
    P.Words.push_back("nest");
  connectResults();
  stateLimits(A, Facts, Assumed, P);
  findCycles(P);
  if (Error Failure = checkManagedPointers(P, A.F.getDataLayout()))
    return Failure;
  return std::move(P);
}

Expected<Plan> lift(const Analyses &A, const Region &R) {
  if (R.Call)
    return liftMemoryCall(A, R);
  if (!all_of(R.TheLoop->getSubLoops(),
              [&](Loop *Inner) { return isSmallRow(A, *Inner); }))
    return refuse(Reason::ControlFlow);
  Expected<LoopFacts> Facts = LoopFacts::of(A, *R.TheLoop);
  if (!Facts)
    return Facts.takeError();
  return Lifter(A, R, *Facts).run();
}

} // namespace lanewise
