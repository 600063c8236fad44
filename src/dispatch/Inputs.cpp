#include "dispatch/Inputs.h"
#include "compat/Containers.h"
#include "compat/Intrinsics.h"
#include "compat/Utilities.h"

using namespace llvm;

namespace lanewise {
namespace {

class Gatherer {
public:
  Gatherer(const Analyses &A, const Loop &L, ArrayRef<BasicBlock *> Copy)
      : A(A), L(L), Copy(Copy), Inside(Copy.begin(), Copy.end()) {}

  InputFacts run();

private:
  bool isCheap(const Instruction &I) const;
  /// What the copy is to use for \p V.
  Value *bringIn(Value *V, unsigned Depth);
  bool isOnlyWayTo(const Value *Object) const;
  AttributeSet factsOf(Value *Input) const;

  const Analyses &A;
  const Loop &L;
  ArrayRef<BasicBlock *> Copy;
  SmallPtrSet<const BasicBlock *, 16> Inside;
  SmallPtrSet<const Value *, 4> Locals;
  DenseMap<Value *, Value *> Brought;
  SmallSetVector<Value *, 16> Inputs;
};

} // namespace

/// Whether \p L can be left between \p Start and the end of that life.
static bool outlivesLoop(const Instruction &Start, const Loop &L) {
  auto Ends = [&](const Instruction &I) {
    return lifetimeSlot(I) == lifetimeSlot(Start) &&
           cast<CallBase>(I).getIntrinsicID() == Intrinsic::lifetime_end &&
           (I.getParent() != Start.getParent() || Start.comesBefore(&I));
  };
  SmallSetVector<const BasicBlock *, 16> Alive;
  Alive.insert(Start.getParent());
  for (size_t Next = 0; Next < Alive.size(); ++Next) {
    if (!L.contains(Alive[Next]))
      return true;
    if (none_of(*Alive[Next], Ends))
      insertAll(Alive, successors(Alive[Next]));
  }
  return false;
}

bool isLocalTo(const Value *Slot, const Loop &L) {
  if (!isa<AllocaInst>(Slot) || !cast<AllocaInst>(Slot)->isStaticAlloca())
    return false;
  // Its fields' addresses may have been hoisted.
  auto StaysInside = [&](auto &Self, const Value *V) -> bool {
    return all_of(V->users(), [&](const User *U) {
      return L.contains(cast<Instruction>(U)) ||
             (isa<GetElementPtrInst>(U) && U->getOperand(0) == V &&
              cast<GetElementPtrInst>(U)->hasAllConstantIndices() &&
              Self(Self, U));
    });
  };
  SmallVector<const User *> Starts(Slot->users());
  erase_if(Starts, [](const User *U) {
    return !isa<IntrinsicInst>(U) || cast<IntrinsicInst>(U)->getIntrinsicID() !=
                                         Intrinsic::lifetime_start;
  });
  return !Starts.empty() && StaysInside(StaysInside, Slot) &&
         none_of(Starts, [&](const User *Start) {
           return outlivesLoop(*cast<Instruction>(Start), L);
         });
}

bool Gatherer::isCheap(const Instruction &I) const {
  return isa<GetElementPtrInst, CastInst, ICmpInst, MinMaxIntrinsic>(I) ||
         (isa<BinaryOperator>(I) && I.getType()->isIntegerTy() &&
          !I.isIntDivRem());
}

Value *Gatherer::bringIn(Value *V, unsigned Depth) {
  constexpr unsigned Deepest = 4;
  auto *I = dyn_cast<Instruction>(V);
  if (!isa<Instruction, Argument>(V) || (I && Inside.contains(I->getParent())))
    return V;
  if (Value *Known = Brought.lookup(V))
    return Known;
  // Every use of a local variable's address must be of the copy's own.
  bool IsLocal = Locals.contains(getUnderlyingObject(V, /*MaxLookup=*/0));
  if (!IsLocal && !(I && isCheap(*I) && Depth < Deepest)) {
    Inputs.insert(V);
    return V;
  }
  Instruction *Own = I->clone();
  for (Use &U : Own->operands())
    U.set(bringIn(U, Depth + 1));
  Own->insertBefore(Copy.front()->getTerminator()->getIterator());
  return Brought[V] = Own;
}

/// Whether no other input, and no pointer that is loaded, leads to \p Object.
bool Gatherer::isOnlyWayTo(const Value *Object) const {
  return !mayBeCaptured(Object) && all_of(Inputs, [&](const Value *Other) {
    if (Other == Object || !Other->getType()->isPointerTy())
      return Other == Object || !Other->getType()->isPtrOrPtrVectorTy();
    return A.AA.isNoAlias(MemoryLocation::getBeforeOrAfter(Object),
                          MemoryLocation::getBeforeOrAfter(Other));
  });
}

AttributeSet Gatherer::factsOf(Value *Input) const {
  AttrBuilder Facts(A.F.getContext());
  const DataLayout &DL = A.F.getDataLayout();
  if (Input->getType()->isIntegerTy()) {
    const SCEV *Guarded = A.SE.applyLoopGuards(A.SE.getSCEV(Input), &L);
    ConstantRange Range = A.SE.getSignedRange(Guarded).intersectWith(
        A.SE.getUnsignedRange(Guarded));
    if (!Range.isFullSet() && !Range.isEmptySet())
      Facts.addRangeAttr(Range);
  } else if (Input->getType()->isPointerTy()) {
    bool MayBeNull = true, MayBeFreed = true;
    uint64_t Bytes =
        Input->getPointerDereferenceableBytes(DL, MayBeNull, MayBeFreed);
    if (!MayBeNull && isa<Argument, AllocaInst>(Input))
      Facts.addDereferenceableAttr(Bytes);
    if (Align Known = Input->getPointerAlignment(DL); Known > 1)
      Facts.addAlignmentAttr(Known);
    if (isIdentifiedFunctionLocal(Input) && isOnlyWayTo(Input))
      Facts.addAttribute(Attribute::NoAlias);
  }
  return AttributeSet::get(A.F.getContext(), Facts);
}

InputFacts Gatherer::run() {
  SmallVector<Use *> Uses;
  for (BasicBlock *Block : Copy)
    for (Instruction &I : *Block) {
      append_range(Uses, make_pointer_range(I.operands()));
      if (I.isLifetimeStartOrEnd())
        Locals.insert(lifetimeSlot(I));
    }
  for (Use *U : Uses)
    U->set(bringIn(*U, 0));
  InputFacts Known;
  for (Value *Input : Inputs)
    Known[Input] = factsOf(Input);
  return Known;
}

InputFacts gatherInputs(const Analyses &A, const Loop &L,
                        ArrayRef<BasicBlock *> Copy) {
  return Gatherer(A, L, Copy).run();
}

void describeParameters(Function &F, ArrayRef<Value *> Inputs,
                        const InputFacts &Known) {
  for (Argument &Parameter : F.args()) {
    // The others are where it leaves its results.
    if (Parameter.getArgNo() >= Inputs.size())
      Parameter.addAttr(Attribute::NoAlias);
    else
      for (Attribute Fact : Known.lookup(Inputs[Parameter.getArgNo()]))
        Parameter.addAttr(Fact);
  }
  for (BasicBlock &Block : drop_begin(F))
    for (Instruction &I : make_early_inc_range(Block))
      if (isa<AllocaInst>(I))
        I.moveBefore(F.getEntryBlock().begin());
}

} // namespace lanewise
