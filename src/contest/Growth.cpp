#include "contest/Growth.h"
#include "analysis/Hints.h"
#include "analysis/LoopFacts.h"
#include "analysis/MathCalls.h"
#include "compat/Branches.h"
#include "compat/Containers.h"
#include "compat/Intrinsics.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace lanewise {
namespace {

using BlockSet = SmallSetVector<BasicBlock *, 16>;

class Separator {
public:
  Separator(const Analyses &A, Loop &L) : A(A), L(L) {}

  bool findGrowth();
  void separate();

private:
  bool makesCall(const BasicBlock *Block) const;
  /// Whether \p V is computed with no look at the elements. Sets \p MayGrow if
  /// from something that a call could change.
  bool isBookkeeping(Value *V, bool &MayGrow) const;
  /// Whether the pointer \p V is loaded, or kept from one growth to the next.
  bool isStorage(Value *V) const;
  bool findRest();
  void mergeEqualPhis();
  void sinkTemporary(AllocaInst &Slot);
  void copyRest();
  void repairValues();
  void addOuterLoop();
  void foldPhis();
  void hoistFields();

  const Analyses &A;
  Loop &L;
  /// The blocks that grow a container, and those that end such an iteration.
  BlockSet Growth, Rest;
  ValueToValueMapTy Copies;
  BasicBlock *Preheader = nullptr, *Latch = nullptr;
};

} // namespace

bool Separator::makesCall(const BasicBlock *Block) const {
  return any_of(*Block, [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !isa<IntrinsicInst>(Call) && Call->mayWriteToMemory() &&
           !(isa<CallInst>(Call) && mathKindOf(A, *cast<CallInst>(Call)));
  });
}

bool Separator::isStorage(Value *V) const {
  SmallSetVector<Value *, 4> Web;
  Web.insert(V);
  for (unsigned Next = 0; Next < Web.size(); ++Next) {
    auto *Phi = dyn_cast<PHINode>(Web[Next]);
    if (L.isLoopInvariant(Web[Next]) || isa<LoadInst>(Web[Next]))
      continue;
    if (!Phi)
      return false;
    for (Use &U : Phi->incoming_values())
      if (!Growth.contains(Phi->getIncomingBlock(U)))
        Web.insert(U);
  }
  return true;
}

bool Separator::isBookkeeping(Value *V, bool &MayGrow) const {
  constexpr size_t MostValues = 48;
  SmallSetVector<Value *, 16> Cone;
  Cone.insert(V);
  for (unsigned Next = 0; Next < Cone.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Cone[Next]);
    if (!I || !L.contains(I) || (Next > 0 && I->getType()->isIntegerTy(1)))
      continue;
    if (auto *Phi = dyn_cast<PHINode>(I)) {
      for (Use &U : Phi->incoming_values())
        if (Growth.contains(Phi->getIncomingBlock(U)))
          MayGrow = true;
        else
          Cone.insert(U);
      continue;
    }
    if (isa<LoadInst>(I)) {
      MayGrow = true;
      if (!A.SE.isLoopInvariant(A.SE.getSCEV(I->getOperand(0)), &L) &&
          !isStorage(I->getOperand(0)->stripInBoundsConstantOffsets()))
        return false;
    } else if (I->mayReadOrWriteMemory() || I->isIntDivRem() ||
               Cone.size() > MostValues) {
      return false;
    }
    insertAll(Cone, I->operand_values());
  }
  return true;
}

/// Collects what follows Growth in an iteration, and says if it can be copied.
bool Separator::findRest() {
  BlockSet Reached = Growth;
  for (unsigned Next = 0; Next < Reached.size(); ++Next)
    for (BasicBlock *To : successors(Reached[Next]))
      if (To != L.getHeader() && L.contains(To) && Reached.insert(To))
        Rest.insert(To);
  return all_of(Rest, [&](BasicBlock *Block) {
    return A.LI.getLoopFor(Block) == &L && !Block->hasAddressTaken() &&
           !all_of(predecessors(Block),
                   [&](BasicBlock *From) { return Growth.contains(From); }) &&
           none_of(*Block, [](const Instruction &I) {
             return I.getType()->isTokenTy() ||
                    (cannotBeCopied(I) && !I.isLifetimeStartOrEnd());
           });
  });
}

bool Separator::findGrowth() {
  constexpr size_t MostBlocks = 100;
  if (L.getNumBlocks() > MostBlocks || !L.isLoopSimplifyForm() ||
      none_of(L.blocks(), [&](BasicBlock *Block) { return makesCall(Block); }))
    return false;
  LoopBlocksRPO Order(&L);
  Order.perform(&A.LI);
  for (BasicBlock *Block : Order) {
    auto *Branch = dyn_cast<CondBrInst>(Block->getTerminator());
    if (Growth.contains(Block))
      continue;
    if (makesCall(Block) || !isBranchOrSwitch(Block->getTerminator()))
      return false;
    if (!Branch || L.isLoopExiting(Block) ||
        !isa<ICmpInst>(Branch->getCondition()) || A.LI.getLoopFor(Block) != &L)
      continue;
    SmallVector<BlockSet, 2> Sides;
    for (BasicBlock *First : Branch->successors()) {
      auto Side =
          setOf<BlockSet>(make_filter_range(L.blocks(), [&](BasicBlock *Some) {
            return A.DT.dominates(First, Some);
          }));
      if (First->getSinglePredecessor() && !Side.contains(L.getLoopLatch()) &&
          any_of(Side, [&](BasicBlock *Some) { return makesCall(Some); }))
        Sides.push_back(std::move(Side));
    }
    if (Sides.size() != 1)
      continue;
    BlockSet Before = Growth;
    insertAll(Growth, Sides[0]);
    if (bool MayGrow = false;
        !isBookkeeping(Branch->getCondition(), MayGrow) || !MayGrow)
      Growth = std::move(Before);
  }
  auto Appends = [&](Instruction &I) {
    bool MayGrow = false;
    return isa<StoreInst>(I) && !L.isLoopInvariant(I.getOperand(1)) &&
           isBookkeeping(I.getOperand(1), MayGrow) && MayGrow;
  };
  return !Growth.empty() && any_of(L.blocks(), [&](BasicBlock *Block) {
    return !Growth.contains(Block) && any_of(*Block, Appends);
  }) && findRest();
}

/// An element that is passed by reference needs its place on the stack only for
/// the call.
void Separator::sinkTemporary(AllocaInst &Slot) {
  auto Users =
      map_to_vector(Slot.users(), [](User *U) { return cast<Instruction>(U); });
  auto Markers =
      filter_to_vector(Users, std::mem_fn(&Instruction::isLifetimeStartOrEnd));
  auto Outside = filter_to_vector(Users, [&](Instruction *I) {
    return !I->isLifetimeStartOrEnd() && !Growth.contains(I->getParent());
  });
  auto *Store = Outside.size() == 1 ? dyn_cast<StoreInst>(Outside[0]) : nullptr;
  if (!Store || !Store->isSimple() || Store->getValueOperand() == &Slot ||
      !L.contains(Store) || !all_of(Users, [&](Instruction *I) {
        return I == Store || I->isLifetimeStartOrEnd() ||
               A.DT.dominates(Store, I);
      }))
    return;
  // A call may change it, so a second one must not find it stored anew.
  auto Entries = filter_to_vector(Growth, [&](BasicBlock *Block) {
    BasicBlock *From = Block->getSinglePredecessor();
    return From && !Growth.contains(From) && any_of(Users, [&](Instruction *I) {
             return !I->isLifetimeStartOrEnd() &&
                    A.DT.dominates(Block, I->getParent());
           });
  });
  if (Entries.size() != 1)
    return;
  Store->moveBefore(Entries[0]->getFirstInsertionPt());
  for (Instruction *Marker : Markers)
    Marker->eraseFromParent();
}

/// Makes Growth go on in a copy of Rest, which still uses the values of Rest.
void Separator::copyRest() {
  for (BasicBlock *Block : Rest)
    Copies[Block] = CloneBasicBlock(Block, Copies, ".grown", &A.F);
  auto CopyOf = [&](BasicBlock *Block) {
    return cast<BasicBlock>(Copies[Block]);
  };
  for (BasicBlock *Block : Rest) {
    for (Instruction &I : *CopyOf(Block))
      I.dropDbgRecords();
    for (PHINode &Phi : Block->phis()) {
      auto *Copy = cast<PHINode>(Copies[&Phi]);
      Copy->removeIncomingValueIf(
          [&](unsigned Index) {
            BasicBlock *From = Copy->getIncomingBlock(Index);
            return !Growth.contains(From) && !Rest.contains(From);
          },
          /*DeletePHIIfEmpty=*/false);
      for (BasicBlock *From : Rest)
        Copy->replaceIncomingBlockWith(From, CopyOf(From));
      Phi.removeIncomingValueIf(
          [&](unsigned Index) {
            return Growth.contains(Phi.getIncomingBlock(Index));
          },
          /*DeletePHIIfEmpty=*/false);
    }
    for (BasicBlock *To : successors(Block))
      if (!Rest.contains(To))
        for (PHINode &Phi : To->phis())
          Phi.addIncoming(Phi.getIncomingValueForBlock(Block), CopyOf(Block));
    for (BasicBlock *From : Growth)
      From->getTerminator()->replaceSuccessorWith(Block, CopyOf(Block));
    for (BasicBlock *From : Rest)
      CopyOf(From)->getTerminator()->replaceSuccessorWith(Block, CopyOf(Block));
  }
}

void Separator::repairValues() {
  // Phis that are added on the way have no copy.
  SmallVector<Instruction *> Values;
  for (BasicBlock *Block : Rest)
    append_range(Values, make_pointer_range(*Block));
  for (Instruction *I : Values) {
    auto *Copy = cast<Instruction>(Copies[I]);
    SSAUpdater Either;
    Either.Initialize(I->getType(), I->getName());
    Either.AddAvailableValue(I->getParent(), I);
    Either.AddAvailableValue(Copy->getParent(), Copy);
    for (Use *U : to_vector(make_pointer_range(I->uses())))
      Either.RewriteUseAfterInsertions(*U);
    Either.UpdateDebugValues(I);
  }
}

void Separator::addOuterLoop() {
  BasicBlock *Header = L.getHeader(), *Again = cast<BasicBlock>(Copies[Latch]);
  Again->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  BasicBlock *Top =
      SplitBlockPredecessors(Header, {Preheader, Again}, ".grown");

  Loop *Outer = A.LI.AllocateLoop();
  if (Loop *Around = L.getParentLoop())
    Around->replaceChildLoopWith(&L, Outer);
  else
    A.LI.changeTopLevelLoop(&L, Outer);
  Outer->addChildLoop(&L);
  Outer->addBasicBlockToLoop(Top, A.LI);
  for (BasicBlock *Block : L.blocks())
    Outer->addBlockEntry(Block);
  for (BasicBlock *Block : Rest)
    Outer->addBasicBlockToLoop(cast<BasicBlock>(Copies[Block]), A.LI);
  for (BasicBlock *Block : Growth) {
    L.removeBlockFromLoop(Block);
    if (A.LI.getLoopFor(Block) == &L)
      A.LI.changeLoopFor(Block, Outer);
  }
  for (Loop *Inner : to_vector(L.getSubLoops()))
    if (Growth.contains(Inner->getHeader()))
      Outer->addChildLoop(L.removeChildLoop(Inner));
}

/// What only growth changed is now invariant.
void Separator::foldPhis() {
  SimplifyQuery Query(A.F.getDataLayout(), &A.TLI, &A.DT);
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BasicBlock *Block : L.blocks())
      for (PHINode &Phi : make_early_inc_range(Block->phis()))
        if (Value *Same = simplifyInstruction(&Phi, Query)) {
          Phi.replaceAllUsesWith(Same);
          Phi.eraseFromParent();
          Changed = true;
        }
}

/// The same goes for a field that only growth stored to. Another may be read
/// through it.
void Separator::hoistFields() {
  Instruction *Front = L.getLoopPreheader()->getTerminator();
  SmallVector<Instruction *> Writers;
  SmallVector<LoadInst *> Loads;
  LoopBlocksRPO Order(&L);
  Order.perform(&A.LI);
  for (BasicBlock *Block : Order)
    for (Instruction &I : *Block)
      if (I.mayWriteToMemory())
        Writers.push_back(&I);
      else if (auto *Load = dyn_cast<LoadInst>(&I))
        Loads.push_back(Load);
  for (LoadInst *Load : Loads) {
    bool Moved = false;
    if (!Load->getType()->isPointerTy() ||
        !L.makeLoopInvariant(Load->getPointerOperand(), Moved) ||
        !isSafeToSpeculativelyExecute(Load, Front, &A.AC, &A.DT) ||
        any_of(Writers, [&](Instruction *Writer) {
          return isModSet(
              A.AA.getModRefInfo(Writer, MemoryLocation::get(Load)));
        }))
      continue;
    Load->moveBefore(Front->getIterator());
    Load->dropUBImplyingAttrsAndMetadata();
  }
}

using ValuePair = std::pair<Value *, Value *>;

/// Whether two values are equal, given that the phis in \p Assumed are.
static bool areEqual(ValuePair Both, SmallDenseSet<ValuePair, 8> &Assumed) {
  auto *First = dyn_cast<PHINode>(Both.first),
       *Second = dyn_cast<PHINode>(Both.second);
  if (Both.first == Both.second)
    return true;
  return First && Second && First->getParent() == Second->getParent() &&
         (!Assumed.insert(Both).second ||
          all_of(First->blocks(), [&](BasicBlock *From) {
            return areEqual({First->getIncomingValueForBlock(From),
                             Second->getIncomingValueForBlock(From)},
                            Assumed);
          }));
}

/// For each load of a field that a call may change, GVN makes a web of phis.
/// Once the call is out of the loop, nothing would show that those are equal.
void Separator::mergeEqualPhis() {
  SmallVector<PHINode *> Distinct;
  for (PHINode &Phi : make_early_inc_range(L.getHeader()->phis())) {
    PHINode **Same = find_if(Distinct, [&](PHINode *Earlier) {
      SmallDenseSet<ValuePair, 8> Assumed;
      return Earlier->getType() == Phi.getType() &&
             areEqual({Earlier, &Phi}, Assumed);
    });
    if (Same == Distinct.end()) {
      Distinct.push_back(&Phi);
      continue;
    }
    Phi.replaceAllUsesWith(*Same);
    Phi.eraseFromParent();
  }
}

void Separator::separate() {
  A.SE.forgetTopmostLoop(&L);
  DebugLoc Start = L.getStartLoc();
  mergeEqualPhis();
  Preheader = L.getLoopPreheader();
  Latch = L.getLoopLatch();
  SmallSetVector<AllocaInst *, 2> Temporaries;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (auto *Slot = dyn_cast_or_null<AllocaInst>(lifetimeSlot(I));
          Slot &&
          cast<IntrinsicInst>(I).getIntrinsicID() == Intrinsic::lifetime_start)
        Temporaries.insert(Slot);
  for (AllocaInst *Slot : Temporaries)
    sinkTemporary(*Slot);
  copyRest();
  repairValues();
  addOuterLoop();
  A.DT.recalculate(A.F);
  foldPhis();
  A.SE.forgetBlockAndLoopDispositions();
  simplifyLoop(L.getParentLoop(), &A.DT, &A.LI, &A.SE, &A.AC, nullptr,
               /*PreserveLCSSA=*/false);
  L.getLoopPreheader()->getTerminator()->setDebugLoc(Start);
  if (!A.checksReads())
    hoistFields();
  A.SE.forgetTopmostLoop(&L);
  A.SE.forgetBlockAndLoopDispositions();
  addStringMetadataToLoop(L.getParentLoop(), GrowthMark, 1);
}

SmallVector<Loop *> separateGrowth(const Analyses &A, LoopPredicate IsWanted) {
  SmallVector<Loop *> Separated;
  for (auto All = A.LI.getLoopsInPreorder(); Loop *L : reverse(All))
    if (Separator Own(A, *L);
        IsWanted(*L) && !isAroundGrowth(*L) && Own.findGrowth()) {
      Own.separate();
      Separated.push_back(L);
    }
  return Separated;
}

} // namespace lanewise
