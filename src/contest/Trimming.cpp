#include "contest/Trimming.h"
#include "compat/Containers.h"
#include "emit/arm/Arm.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise {

using Blocks = SmallPtrSet<BasicBlock *, 32>;
using Instructions = SmallSetVector<Instruction *, 32>;

/// The blocks of the regions, and their neighbours, whose stores SLP may pack
/// with a region's own.
static Blocks contestedBlocks(ArrayRef<BasicBlockEdge> Entries,
                              const DominatorTree &DT) {
  Blocks Contested;
  for (const BasicBlockEdge &Entry : Entries) {
    Contested.insert(const_cast<BasicBlock *>(Entry.getStart()));
    for (DomTreeNode *Inside : depth_first(DT.getNode(Entry.getEnd()))) {
      Contested.insert(Inside->getBlock());
      insertAll(Contested, successors(Inside->getBlock()));
    }
  }
  return Contested;
}

static AllocaInst *localWrittenBy(Instruction &I) {
  Value *To = nullptr;
  if (auto *Store = dyn_cast<StoreInst>(&I))
    To = Store->getPointerOperand();
  else if (auto *Call = dyn_cast<MemIntrinsic>(&I))
    To = Call->getDest();
  return To ? dyn_cast<AllocaInst>(getUnderlyingObject(To)) : nullptr;
}

/// What is computed from the regions' results. It keeps them alive, and SLP
/// works back from it into the loops.
static Instructions usersOfResults(ArrayRef<BasicBlockEdge> Entries) {
  Instructions Users;
  for (const BasicBlockEdge &Entry : Entries)
    for (const BasicBlock *Ours : successors(Entry.getStart()))
      for (Instruction &I : *const_cast<BasicBlock *>(Ours))
        if (Ours != Entry.getEnd() && isa<ExtractValueInst>(I))
          Users.insert(&I);
  for (size_t Next = 0; Next < Users.size(); ++Next) {
    for (User *U : Users[Next]->users())
      Users.insert(cast<Instruction>(U));
    if (AllocaInst *Local = localWrittenBy(*Users[Next]))
      Users.insert(Local);
  }
  return Users;
}

/// Keeps it apart from the other ways of a branch, whatever it loses.
static void markAsBusy(BasicBlock &Block) {
  if (!Block.isEHPad())
    IRBuilder<>(&Block, Block.getFirstInsertionPt())
        .CreateIntrinsic(Intrinsic::sideeffect, ArrayRef<Type *>(), {})
        ->addFnAttr(Attribute::NoMerge);
}

/// Makes the function return as soon as it can reach nothing that is \p Needed.
static void returnEarly(Function &Trial, const Blocks &Needed) {
  df_iterator_default_set<BasicBlock *, 32> Reaching;
  for (BasicBlock *Block : Needed)
    for (BasicBlock *Before : inverse_depth_first_ext(Block, Reaching))
      std::ignore = Before;
  Type *Ty = Trial.getReturnType();
  for (BasicBlock &Block : Trial) {
    // A way that never returns makes its branch unlikely.
    if (Reaching.contains(&Block) || succ_empty(&Block) || Block.isEHPad())
      continue;
    Instruction *End = Block.getTerminator();
    for (BasicBlock *To : successors(End))
      To->removePredecessor(&Block, /*KeepOneInputPHIs=*/true);
    End->replaceAllUsesWith(PoisonValue::get(End->getType()));
    End->eraseFromParent();
    ReturnInst::Create(Trial.getContext(),
                       Ty->isVoidTy() ? nullptr : Constant::getNullValue(Ty),
                       &Block);
  }
  EliminateUnreachableBlocks(Trial);
}

void trimAround(Function &Trial, ArrayRef<BasicBlockEdge> Entries) {
  DominatorTree DT(Trial);
  Blocks Contested = contestedBlocks(Entries, DT);
  LoopInfo Loops(DT);
  for (Loop *L : Loops.getLoopsInPreorder())
    if (BasicBlock *Latch = L->getLoopLatch();
        Latch && none_of(L->blocks(), [&](BasicBlock *Block) {
          return Contested.contains(Block);
        }))
      markAsDone(Latch->getTerminator(), L->getLoopID(), /*MayUnroll=*/false);

  Instructions Users = usersOfResults(Entries);
  Blocks Needed = Contested;
  Blocks Chosen;
  for (Instruction *I : Users) {
    Needed.insert(I->getParent());
    if (I->isTerminator())
      insertAll(Chosen, successors(I));
  }
  for (BasicBlock &Block : Trial)
    if (Chosen.contains(&Block) && none_of(Entries, [&](auto &Entry) {
          return DT.dominates(Entry, &Block);
        }))
      markAsBusy(Block);
  SmallVector<WeakTrackingVH> Unused;
  for (BasicBlock &Block : Trial)
    for (Instruction &I : make_early_inc_range(Block))
      // What is loaded from a local that nothing writes would be undefined.
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && !Contested.contains(&Block) && !Users.contains(Store) &&
          !localWrittenBy(I)) {
        append_range(Unused, Store->operand_values());
        Store->eraseFromParent();
      }
  returnEarly(Trial, Needed);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
}

} // namespace lanewise
