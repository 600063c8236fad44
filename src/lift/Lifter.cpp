#include "lift/Lifter.h"
#include "analysis/Assumptions.h"
#include "compat/Intrinsics.h"
#include "plan/FloatFaults.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

bool fitsInLane(Type *Ty) {
  return Ty->isFloatTy() || Ty->isDoubleTy() ||
         (Ty->isPointerTy() && !isSpecialPointer(Ty)) ||
         (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64);
}

static bool tilesMemory(Type *Ty, const DataLayout &DL) {
  return fitsInLane(Ty) &&
         DL.getTypeSizeInBits(Ty) == DL.getTypeAllocSizeInBits(Ty);
}

bool Lifter::staysInOwnLoop(const Instruction &I) const {
  return all_of(I.users(), [&](const User *U) {
    const BasicBlock *Block = cast<Instruction>(U)->getParent();
    return P.Where->contains(Block) &&
           A.LI.getLoopFor(Block) == A.LI.getLoopFor(I.getParent());
  });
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
  // A lane whose row has ended must raise no exception.
  bool MayRaise =
      P.Nested && isPartial(P, P[Id]) && maskOf(I.getParent()) != NoNode;
  if (MayRaise ||
      (P[Id].What.isDivision() && !isSafeToSpeculativelyExecute(&I))) {
    NodeId Mask = maskOf(I.getParent());
    P[Id].Mask = Mask;
  }
  if (MayRaise || P[Id].What.isDivision() || P[Id].What.isLibraryCall())
    P[Id].Stage = Stage;
  return Id;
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
         .Stage = Stage,
         .Source = &I,
         .Own = MemoryUse{getLoadStoreAlignment(&I), {{&I, Position++}}}};
  if (!Load)
    N.Operands.push_back(Ty == getLoadStoreType(&I)
                             ? nodeOf(I.getOperand(0))
                             : elementOf(I.getOperand(0), Element));
  if (findForm(N, Address)) {
    uint64_t Offset = Element * I.getDataLayout().getTypeStoreSize(Ty);
    N.Form.Start = A.SE.getAddExpr(N.Form.Start, A.constant(Offset));
    N.access().Alignment = commonAlignment(N.access().Alignment, Offset);
  } else if (Ty != getLoadStoreType(&I)) {
    return refuse(Reason::UnsupportedType, &I);
  } else {
    N.Operands.push_back(nodeOf(Address));
  }
  N.Mask = maskOf(I.getParent());
  if (Load && Load->getType()->isIntegerTy() && N.Form.Start &&
      N.Mask == NoNode)
    if (ConstantRange Values = assumedRange(*Load);
        !Values.isFullSet() && !Values.isEmptySet())
      N.access().Assumed = {N.Form, Values};
  if (AllocaInst *Array = Locals.lookup(Address))
    return liftLocalAccess(N, *Array);
  return addAccess(std::move(N));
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
      isInvariant(&I) || !staysInOwnLoop(I) ||
      !(isa<LoadInst, StoreInst>(I) || (Index && Index->getZExtValue() < 2) ||
        (Phi && !A.LI.isLoopHeader(I.getParent()))))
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

Expected<NodeId> Lifter::liftMathCall(CallInst &Call, MathKind Kind) {
  if (setsErrno(&Call) &&
      ((!KeepsCallsInOrder && (Kind == MathKind::Other || Call.use_empty())) ||
       maySeeErrno(A, *P.Where, Call)))
    return refuse(Reason::OpaqueCall, &Call);
  bool StaysIntrinsic = Kind == MathKind::Other &&
                        VFDatabase::getMappings(Call).empty() &&
                        isTriviallyVectorizable(Call.getIntrinsicID());
  NodeId Id = liftOperation(Call, StaysIntrinsic ? Call.getIntrinsicID() : 0);
  // Outside its domain a function is slow, and leaves traces.
  if (!P[Id].Uniform) {
    NodeId Mask = maskOf(Call.getParent());
    P[Id].Mask = Mask;
    P[Id].Stage = Stage;
  }
  return Id;
}

Expected<NodeId> Lifter::liftCall(CallInst &Call) {
  if (std::optional<unsigned> Argument = A.Identities.addressArgument(&Call))
    return liftIdentity(Call, *Argument);
  if (isa<AssumeInst, LifetimeIntrinsic, NoAliasScopeDeclInst, PseudoProbeInst>(
          Call) ||
      (isa<WithOverflowInst>(Call) &&
       all_of(Call.users(), IsaPred<ExtractValueInst>) && staysInOwnLoop(Call)))
    return NoNode;
  if (auto *Fill = dyn_cast<MemSetInst>(&Call))
    if (AllocaInst *Array = Locals.lookup(Fill->getRawDest());
        Array && Contents[Array].empty())
      return NoNode;
  if (std::optional<MathKind> Kind = mathKindOf(A, Call))
    return liftMathCall(Call, *Kind);
  if (!fitsInLane(Call.getType()) || Call.hasOperandBundles() ||
      Call.mayReadOrWriteMemory() || Call.mayHaveSideEffects() ||
      !all_of(Call.args(), [](Value *V) { return fitsInLane(V->getType()); }))
    return refuse(Reason::OpaqueCall, &Call);

  if (!VFDatabase::getMappings(Call).empty()) {
    if (maskOf(Call.getParent()) != NoNode &&
        !isSafeToSpeculativelyExecute(&Call))
      return refuse(Reason::NoVectorVariant, &Call);
    return liftOperation(Call);
  }
  Intrinsic::ID Callee = getVectorIntrinsicIDForCall(&Call, &A.TLI);
  if (!isTriviallyVectorizable(Callee))
    return refuse(Reason::OpaqueCall, &Call);
  for (const Use &U : Call.args())
    if (isVectorIntrinsicWithScalarOpAtArg(Callee, U.getOperandNo(), nullptr) &&
        !isInvariant(U))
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

/// Whether \p I is an address that outlives its iteration, and is not computed
/// with. As an induction, it takes no lanes for that.
static bool isKeptAddress(const Analyses &A, const Instruction &I) {
  const Loop *L = A.LI.getLoopFor(I.getParent());
  if (!isa<GetElementPtrInst>(I) || !L || !L->isInnermost() ||
      I.getType()->getPointerAddressSpace() != 0)
    return false;
  auto IsHeaderPhi = [&](const Value *V) {
    return isa<PHINode>(V) && cast<PHINode>(V)->getParent() == L->getHeader();
  };
  auto Keeps = [&](const User *U) {
    return !L->contains(cast<Instruction>(U)) ||
           (isa<SelectInst>(U) && any_of(U->operands(), IsHeaderPhi));
  };
  return any_of(I.users(), Keeps) && all_of(I.users(), [&](const User *U) {
           return Keeps(U) || IsHeaderPhi(U) ||
                  isa<LoadInst, StoreInst, ICmpInst>(U);
         });
}

Expected<NodeId> Lifter::liftInstruction(Instruction &I) {
  bool IsAccess = isa<LoadInst, StoreInst>(I);
  if (auto *Vector = dyn_cast<FixedVectorType>(IsAccess ? getLoadStoreType(&I)
                                                        : I.getType());
      Vector && (IsAccess || !isInvariant(&I))) {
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
  if (isInvariant(&I))
    return NoNode;
  if (auto *Call = dyn_cast<CallInst>(&I))
    return liftCall(*Call);
  if (I.isAtomic())
    return refuse(Reason::VolatileOrAtomic, &I);
  if (!fitsInLane(I.getType()))
    return refuse(Reason::UnsupportedType, &I);

  auto *Phi = dyn_cast<PHINode>(&I);
  bool InHeader = Phi && A.LI.isLoopHeader(I.getParent());
  if (Node N{.Kind = Op::Induction,
             .Ty = I.getType(),
             .Stage = Stage,
             .Source = &I};
      (I.getType()->isIntegerTy() ? !I.getType()->isIntegerTy(1)
                                  : InHeader || isKeptAddress(A, I)) &&
      findForm(N, &I)) {
    auto *Known = dyn_cast<SCEVConstant>(N.Form.Start);
    return Known && N.standsStill() && !InHeader ? P.input(Known->getValue())
                                                 : P.add(std::move(N));
  }
  if (InHeader)
    return addCarried(*Phi);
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

Error Lifter::liftFrom(BasicBlock::iterator First) {
  for (Instruction &I :
       make_range(First, std::prev(First->getParent()->end()))) {
    if (P.Nested && P.Nested->omits(&I))
      continue;
    Expected<NodeId> Id = liftInstruction(I);
    if (!Id)
      return Id.takeError();
    Lifted[&I] = *Id;
  }
  // This comes last, since what keeps the array in memory is the better reason.
  for (Instruction &I : make_range(First, First->getParent()->end()))
    if (I.isLifetimeStartOrEnd() && !Locals.contains(lifetimeSlot(I)))
      return refuse(Reason::UnsupportedOperation, &I);
  return Error::success();
}

void Lifter::connectResults(Loop &L, BasicBlock *Exit) {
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
    for (PHINode &Phi : Exit->phis())
      P.Results.push_back({&Phi, nodeOf(Phi.getIncomingValueForBlock(Latch))});
}

} // namespace lanewise
