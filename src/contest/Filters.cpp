#include "contest/Filters.h"
#include "compat/Branches.h"
#include "compat/Containers.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

/// What \p Phi of \p L's header is in the next iteration, past any phi that
/// only takes it out of an inner loop.
static Value *nextOf(const PHINode &Phi, const Loop &L) {
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  while (isa<PHINode>(Next) && cast<PHINode>(Next)->getNumIncomingValues() == 1)
    Next = cast<PHINode>(Next)->getIncomingValue(0);
  return Next;
}

/// The phi of \p Outer that only hands \p Phi on, from one search to the next.
static PHINode *relayOf(PHINode &Phi, const Loop &Inner, const Loop &Outer) {
  auto *Relay =
      dyn_cast<PHINode>(Phi.getIncomingValueForBlock(Outer.getHeader()));
  return Relay && Relay->getParent() == Outer.getHeader() &&
                 Relay->hasOneUse() &&
                 nextOf(*Relay, Outer) == nextOf(Phi, Inner)
             ? Relay
             : nullptr;
}

static bool isFilter(const Loop &Outer) {
  const Loop *Inner =
      Outer.getSubLoops().size() == 1 ? Outer.getSubLoops()[0] : nullptr;
  if (!Inner || !Inner->isInnermost() || !Inner->isLoopSimplifyForm() ||
      !Outer.isLoopSimplifyForm() ||
      Inner->getLoopPreheader() != Outer.getHeader() ||
      Inner->getHeader()->phis().empty())
    return false;
  for (const Loop *L : {Inner, &Outer})
    if (hasVectorizeTransformation(L) != TM_Unspecified ||
        hasUnrollTransformation(L) != TM_Unspecified ||
        !isBranch(L->getLoopLatch()->getTerminator()))
      return false;
  // The outer header will run for each element. With a call for each one that
  // is found, only the search can use vectors.
  for (BasicBlock *Block : Outer.blocks())
    for (Instruction &I : *Block)
      if ((isa<CallBase>(I) && !isa<IntrinsicInst>(I)) || isa<AllocaInst>(I) ||
          (Inner->contains(Block) && I.mayWriteToMemory() &&
           !isa<AssumeInst>(I)) ||
          (Block == Outer.getHeader() &&
           (I.mayReadOrWriteMemory() || isa<FreezeInst, CallBase>(I))))
        return false;
  return all_of(Inner->getHeader()->phis(),
                [&](PHINode &Phi) { return relayOf(Phi, *Inner, Outer); });
}

static void rejoin(const Analyses &A, Loop &Outer) {
  Loop &Inner = *Outer.getSubLoops()[0];
  A.SE.forgetTopmostLoop(&Outer);
  BasicBlock *Header = Outer.getHeader(), *Found = Outer.getLoopLatch(),
             *Skipped = Inner.getLoopLatch();
  MDNode *Id = Outer.getLoopID();
  BasicBlock *Latch = BasicBlock::Create(A.F.getContext(), "filter.next", &A.F,
                                         Found->getNextNode());
  IRBuilder<> B(Latch);
  B.SetCurrentDebugLocation(Found->getTerminator()->getDebugLoc());

  DenseMap<PHINode *, Value *> Relayed;
  for (PHINode &Phi : Inner.getHeader()->phis())
    Relayed[relayOf(Phi, Inner, Outer)] = nextOf(Phi, Inner);
  for (PHINode &Phi : Header->phis()) {
    Value *Next = Relayed.lookup(&Phi);
    if (!Next) { // An element that is skipped leaves it as it is.
      PHINode *Either = B.CreatePHI(Phi.getType(), 2);
      Either->addIncoming(Phi.getIncomingValueForBlock(Found), Found);
      Either->addIncoming(&Phi, Skipped);
      Next = Either;
    }
    Phi.setIncomingValueForBlock(Found, Next);
    Phi.replaceIncomingBlockWith(Found, Latch);
  }
  B.CreateBr(Header)->setMetadata(LLVMContext::MD_loop, Id);
  for (auto [From, To] :
       {std::pair(Found, Header), {Skipped, Inner.getHeader()}}) {
    From->getTerminator()->replaceSuccessorWith(To, Latch);
    From->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  }
  for (PHINode &Phi : Inner.getHeader()->phis())
    Phi.removeIncomingValue(Skipped, /*DeletePHIIfEmpty=*/false);

  Outer.addBasicBlockToLoop(Latch, A.LI);
  A.LI.erase(&Inner);
  for (BasicBlock *Block : Outer.blocks())
    if (Block->getSinglePredecessor())
      FoldSingleEntryPHINodes(Block);
  A.DT.recalculate(A.F);
  A.SE.forgetBlockAndLoopDispositions();
}

void rejoinFilters(const Analyses &A, LoopPredicate IsWanted) {
  rejoinFilterViews(A, IsWanted);
  for (Loop *Outer : filter_to_vector(A.LI.getLoopsInPreorder(), [&](Loop *L) {
         return IsWanted(*L) && isFilter(*L);
       }))
    rejoin(A, *Outer);
}

} // namespace lanewise
