// A nest's control flow: its invariants, its counts, and the branches that are
// assumed away.
#include "analysis/Nest.h"
#include "analysis/Aliasing.h"
#include "analysis/Refusal.h"
#include "compat/Branches.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

/// The way that a branch goes if it guards an inner loop, or is a check.
std::optional<unsigned> Nest::likelySide(const CondBrInst &Branch) const {
  const Loop &Owner = *A.LI.getLoopFor(Branch.getParent());
  auto IsLikely = [&](unsigned Side) {
    const BasicBlock *To = Branch.getSuccessor(Side);
    if (!top().contains(Branch.getSuccessor(1 - Side)))
      return Branch.getParent() != top().getLoopLatch();
    return isInvariant(Branch.getCondition()) && To->getSinglePredecessor() &&
           !Owner.isLoopExiting(Branch.getParent()) &&
           (any_of(*To, IsaPred<MemSetInst>) ||
            any_of(Owner, [&](const Loop *Inner) {
              return A.DT.dominates(To, Inner->getHeader());
            }));
  };
  if (IsLikely(0) == IsLikely(1))
    return std::nullopt;
  return IsLikely(0) ? 0 : 1;
}

/// Whether \p Load could give a pointer or a size, from an object that none of
/// \p Stores names.
static bool isLikelyDescriptor(const Analyses &A, LoadInst &Load,
                               ArrayRef<Instruction *> Stores) {
  auto ObjectOf = [&](Instruction *Access) {
    auto *Fill = dyn_cast<MemSetInst>(Access);
    return A.SE.getPointerBase(A.SE.getSCEV(
        Fill ? Fill->getRawDest() : getLoadStorePointerOperand(Access)));
  };
  Type *Ty = Load.getType();
  return (Ty->isPointerTy() || Ty->isIntegerTy(32) || Ty->isIntegerTy(64)) &&
         none_of(Stores, [&](Instruction *Store) {
           return ObjectOf(Store) == ObjectOf(&Load);
         });
}

bool Nest::isLocal(const Instruction &Access) const {
  const auto *Fill = dyn_cast<MemSetInst>(&Access);
  return Locals.contains(Fill ? Fill->getRawDest()
                              : getLoadStorePointerOperand(&Access));
}

void Nest::findLocals() {
  for (const NestLoop &L : Loops) {
    LocalArrays Own = findLocalArrays(A, *L.Source);
    SmallPtrSet<const AllocaInst *, 2> Shared;
    for (auto [Pointer, Array] : Own)
      for (const User *U : Pointer->users())
        if (const auto *I = cast<Instruction>(U); top().contains(I) &&
                                                  !L.Source->contains(I) &&
                                                  !isa<GetElementPtrInst>(I))
          Shared.insert(Array);
    for (auto [Pointer, Array] : Own)
      if (!Shared.contains(Array))
        Locals[Pointer] = Array;
  }
}

/// Walks the first iteration, as a load may be made early only if scalar code
/// is known to make it too. Drops the blocks that only skipped edges reach.
void Nest::findInvariants() {
  SmallVector<Instruction *> Stores;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (isa<StoreInst, MemSetInst>(I) && !isLocal(I))
        Stores.push_back(&I);
  // An exposed load that follows a store may see a value that scalar code does
  // not, and then nothing is known of what is loaded later.
  bool HasStored = false, MayBeStale = false;
  auto TryToLoadEarly = [&](LoadInst *Load) {
    if (!Load->isSimple() || isLocal(*Load) ||
        !formOf(Load->getPointerOperand(), *Load) ||
        (MayBeStale && !isSafeToSpeculativelyExecute(Load)))
      return false;
    if (none_of(Stores, [&](const Instruction *Store) {
          return mayOverlap(A, top(), Store, Load);
        }))
      return true;
    if (!isLikelyDescriptor(A, *Load, Stores))
      return false;
    MayBeStale |= HasStored;
    Exposed.insert(Load);
    return true;
  };

  bool IsCertain = true;
  const SCEV *Reached = nullptr;
  erase_if(Blocks, [&](BasicBlock *Block) {
    const Loop &Owner = *A.LI.getLoopFor(Block);
    if (Block != top().getHeader() &&
        all_of(predecessors(Block), [&](BasicBlock *From) {
          return Skipped.contains({From, Block}) || A.DT.dominates(Block, From);
        })) {
      for (BasicBlock *To : successors(Block))
        Skipped.insert({Block, To});
      return true;
    }
    if (IsCertain)
      Certain.insert(Block);
    for (Instruction &I : *Block) {
      auto *Load = dyn_cast<LoadInst>(&I);
      HasStored |= isa<StoreInst, MemSetInst>(I);
      if (isa<PHINode>(I) ||
          !all_of(I.operands(), [&](Value *V) { return isInvariant(V); }) ||
          !(Load ? IsCertain && TryToLoadEarly(Load)
                 : !I.mayReadOrWriteMemory() &&
                       isSafeToSpeculativelyExecute(&I)))
        continue;
      Invariants.insert(&I);
      if (Load)
        InvariantLoads.push_back({Load, Reached});
    }

    auto *Branch = dyn_cast<CondBrInst>(Block->getTerminator());
    std::optional<unsigned> Side = Branch ? likelySide(*Branch) : std::nullopt;
    if (Side)
      Skipped.insert({Block, Branch->getSuccessor(1 - *Side)});
    if (Side && isInvariant(Branch->getCondition())) {
      const SCEV *Flag = A.SE.getUnknown(Branch->getCondition());
      Flag = *Side ? A.SE.getNotSCEV(Flag) : Flag;
      Reached = Reached ? A.SE.getUMinExpr(Reached, Flag) : Flag;
    } else if (!Block->getUniqueSuccessor()) {
      IsCertain &= Block == Owner.getLoopLatch() && !Side &&
                   !isa<SCEVCouldNotCompute>(A.SE.getExitCount(&Owner, Block));
    }
    return false;
  });
}

/// Finds how far \p Taken, the last iteration of \p L, gets in the nest.
void Nest::bound(NestLoop &L, const SCEV *Taken) {
  SmallVector<Condition> Needed;
  std::optional<NestForm> Form =
      formOf(Taken, L.Source->getLoopPreheader(), &Needed);
  std::optional<Interval> Reach = Form ? reachOf(*Form, Needed) : std::nullopt;
  if (!Reach) {
    if (APInt Most = A.SE.getUnsignedRangeMax(Taken); Most.isIntN(24))
      L.Last = A.constant(static_cast<int64_t>(Most.getZExtValue()));
    return;
  }
  for (const Condition &One : Needed)
    require(A, Conditions, One);
  L.Last = A.SE.getAddExpr(Form->Base, Reach->High);
  if (int64_t Growth = smallConstant(Form->Steps[0]).value_or(0);
      std::abs(Growth) == 1 &&
      all_of(drop_begin(Form->Steps), [](auto *S) { return S->isZero(); })) {
    L.Growth = Growth;
    L.FirstLast = Form->Base;
  }
}

void Nest::count(NestLoop &L) {
  BasicBlock *Latch = L.Source->getLoopLatch();
  SmallVector<Loop::Edge> Exits;
  L.Source->getExitEdges(Exits);
  erase_if(Exits, [&](Loop::Edge Exit) { return Skipped.contains(Exit); });
  bool OnlyLatchExits = Exits.size() == 1 && Exits[0].first == Latch;
  L.Diverges = true;
  if (!L.Source->isLoopExiting(Latch) || !isBranch(Latch->getTerminator()))
    return;
  const SCEV *Taken = A.SE.getExitCount(L.Source, Latch);
  bool IsBound = isa<SCEVCouldNotCompute>(Taken);
  if (IsBound)
    Taken =
        A.SE.getExitCount(L.Source, Latch, ScalarEvolution::SymbolicMaximum);
  if (isa<SCEVCouldNotCompute>(Taken) ||
      A.SE.getTypeSizeInBits(Taken->getType()) > 64)
    return;
  Taken = A.SE.getNoopOrZeroExtend(Taken, A.indexType());
  if (IsBound) {
    // One that only the type's range gives would never be reached.
    constexpr unsigned UsefulBits = 24;
    const auto *Known = dyn_cast<SCEVConstant>(Taken);
    L.Last = isFixed(Taken) && (!Known || Known->getAPInt().isIntN(UsefulBits))
                 ? Taken
                 : nullptr;
    return;
  }
  if (isFixed(Taken) && none_of(successors(Latch), [&](BasicBlock *To) {
        return Skipped.contains({Latch, To});
      })) {
    L.Last = Taken;
    L.Count = A.SE.getAddExpr(Taken, A.constant(1));
    L.Diverges = !OnlyLatchExits;
  } else if (OnlyLatchExits) {
    // With no other way out, a count that wrapped would never end.
    bound(L, Taken);
  }
}

/// Adds the conditions under which \p Test is \p Wanted in every iteration.
bool Nest::assumeAlways(Value *Test, bool Wanted, const Instruction &At) {
  ScalarEvolution &SE = A.SE;
  if (isInvariant(Test))
    return require(A, Conditions,
                   {Wanted ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ,
                    SE.getUnknown(Test), SE.getZero(Test->getType())});
  Value *Left = nullptr, *Right = nullptr;
  if (Wanted ? match(Test, m_LogicalAnd(m_Value(Left), m_Value(Right)))
             : match(Test, m_LogicalOr(m_Value(Left), m_Value(Right))))
    return assumeAlways(Left, Wanted, At) && assumeAlways(Right, Wanted, At);

  CmpPredicate Found;
  if (!match(Test, m_ICmp(Found, m_Value(Left), m_Value(Right))) ||
      Left->getType() != A.indexType())
    return false;
  CmpInst::Predicate Holds =
      Wanted ? CmpInst::Predicate(Found) : CmpInst::getInversePredicate(Found);
  if (ICmpInst::isGT(Holds) || ICmpInst::isGE(Holds) ||
      (Holds == CmpInst::ICMP_NE && isInvariant(Left))) {
    std::swap(Left, Right);
    Holds = CmpInst::getSwappedPredicate(Holds);
  }
  // An index that is never equal to a length is below it.
  Holds = Holds == CmpInst::ICMP_NE ? CmpInst::ICMP_ULT : Holds;

  SmallVector<Interval, 2> Sides;
  for (Value *V : {Left, Right}) {
    std::optional<NestForm> Form = formOf(V, At, &Conditions);
    std::optional<Interval> Reach =
        Form ? reachOf(*Form, Conditions) : std::nullopt;
    if (!Reach)
      return false;
    Sides.push_back({SE.getAddExpr(Form->Base, Reach->Low),
                     SE.getAddExpr(Form->Base, Reach->High)});
    if (!require(
            A, Conditions,
            {ICmpInst::isSigned(Holds) ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE,
             Sides.back().Low, Sides.back().High}))
      return false;
  }
  return Holds != CmpInst::ICMP_EQ &&
         require(A, Conditions, {Holds, Sides[0].High, Sides[1].Low});
}

Error Nest::settleExits() {
  for (BasicBlock *Block : Blocks) {
    Instruction *End = Block->getTerminator();
    const Loop *Owner = A.LI.getLoopFor(Block);
    for (auto [Side, To] : enumerate(successors(Block))) {
      // An exit goes one level up, and only the latch leaves the nest.
      bool IsPlain =
          Owner->contains(To) ||
          (Owner == &top() ? Block == Owner->getLoopLatch()
                           : A.LI.getLoopFor(To) == Owner->getParentLoop());
      if (!Skipped.contains({Block, To})) {
        if (!IsPlain)
          return refuse(Reason::ControlFlow, End);
        continue;
      }
      size_t Before = Conditions.size();
      if (assumeAlways(End->getOperand(0), Side == 1, *End))
        continue;
      if (Owner != &top() || top().contains(To))
        return refuse(Reason::ControlFlow, End);
      Conditions.truncate(Before);
      DataExits.push_back({Block, End->getOperand(0), Side == 0});
    }
  }
  return settleTopLoop();
}

Error Nest::settleTopLoop() {
  NestLoop &Top = Loops[0];
  if (Top.Diverges) { // Its latch may test both the count and the data.
    BasicBlock *Latch = top().getLoopLatch();
    if (!Top.Last)
      return refuse(Reason::ControlFlow);
    auto *Branch = cast<CondBrInst>(Latch->getTerminator());
    DataExits.push_back({Latch, Branch->getCondition(),
                         !top().contains(Branch->getSuccessor(0))});
    Top.Count = A.SE.getAddExpr(Top.Last, A.constant(1));
    Top.Diverges = false;
  }
  // Scalar code may leave before it gets to such a load.
  for (const DataExit &Exit : DataExits)
    for (const FixedLoad &Early : InvariantLoads)
      if (find(Blocks, Early.Load->getParent()) > find(Blocks, Exit.From) &&
          !isSafeToSpeculativelyExecute(Early.Load))
        return refuse(Reason::UnsafeBeforeExit, Early.Load);
  return Error::success();
}

static void addInOrder(const LoopInfo &LI, const Loop &L,
                       const LoopBlocksRPO &Order,
                       SmallVectorImpl<BasicBlock *> &Blocks) {
  for (BasicBlock *Block : Order)
    if (const Loop *Owner = LI.getLoopFor(Block); Owner == &L)
      Blocks.push_back(Block);
    else if (Owner->getHeader() == Block && Owner->getParentLoop() == &L)
      addInOrder(LI, *Owner, Order, Blocks);
}

Expected<Nest> Nest::of(const Analyses &A, Loop &Top) {
  constexpr size_t MostLoops = 6, MostInstructions = 400;
  Nest N(A);
  for (Loop *L : Top.getLoopsInPreorder())
    N.Loops.push_back({L});
  size_t Size = 0;
  for (BasicBlock *Block : Top.blocks()) {
    if (!isBranchOrSwitch(Block->getTerminator()) || Block->hasAddressTaken())
      return refuse(Reason::ControlFlow, Block->getTerminator());
    Size += Block->size();
  }
  if (N.Loops.size() > MostLoops || Size > MostInstructions)
    return refuse(Reason::TooLarge);
  LoopBlocksRPO Order(&Top);
  Order.perform(&A.LI);
  if (containsIrreducibleCFG<const BasicBlock *>(Order, A.LI) ||
      any_of(N.Loops, [&](const NestLoop &L) {
        return !L.Source->getLoopPreheader() || !L.Source->getLoopLatch() ||
               A.LI.getLoopFor(L.Source->getLoopLatch()) != L.Source ||
               !L.Source->hasDedicatedExits() || L.Source->hasNoExitBlocks();
      }))
    return refuse(Reason::ControlFlow);

  addInOrder(A.LI, Top, Order, N.Blocks);

  sort(N.Loops, [&](const NestLoop &X, const NestLoop &Y) {
    if (X.Source->contains(Y.Source) || Y.Source->contains(X.Source))
      return X.Source->getLoopDepth() < Y.Source->getLoopDepth();
    return find(N.Blocks, X.Source->getHeader()) >
           find(N.Blocks, Y.Source->getHeader());
  });
  N.findLocals();
  N.findInvariants();
  for (NestLoop &L : N.Loops) {
    if (!is_contained(N.Blocks, L.Source->getLoopLatch()))
      return refuse(Reason::ControlFlow);
    N.count(L);
  }
  if (Error Failure = N.settleExits())
    return Failure;
  N.findUnitStrides();
  return N;
}

} // namespace lanewise
