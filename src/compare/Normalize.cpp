#include "compare/Normalize.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace lanewise {

/// Before LLVM 18, nothing marks the "or" that stands for an addition.
static void markDisjoint(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I);
        Or && haveNoCommonBitsSet(Or->getOperand(0), Or->getOperand(1),
                                  F.getDataLayout()))
      Or->setIsDisjoint(true);
}

/// GVN may step a counter on each arm of a branch, and it then looks like data.
static void mergeSteps(Loop &L, const LoopInfo &Loops) {
  LoopBlocksRPO Order(&L);
  Order.perform(&Loops);
  for (BasicBlock *Block : drop_begin(Order))
    for (PHINode &Join : make_early_inc_range(Block->phis())) {
      auto *Step = dyn_cast<Instruction>(Join.getIncomingValue(0));
      if (!isa_and_present<BinaryOperator, GetElementPtrInst>(Step) ||
          Step->getNumOperands() != 2 || !isa<Constant>(Step->getOperand(1)))
        continue;
      const auto *Counter = dyn_cast<PHINode>(Step->getOperand(0));
      if (!Counter || Counter->getParent() != L.getHeader() ||
          any_of(Join.incoming_values(), [&](const Value *Other) {
            return !isa<Instruction>(Other) ||
                   !Step->isIdenticalToWhenDefined(cast<Instruction>(Other));
          }))
        continue;
      Instruction *Merged = Step->clone();
      Merged->insertBefore(Block->getFirstInsertionPt());
      Join.replaceAllUsesWith(Merged);
      RecursivelyDeleteTriviallyDeadInstructions(&Join);
    }
}

/// Blocks are numbered by their order, so this must come before any is added.
static void nameHeaders(const Function &F, const LoopInfo &Loops) {
  ModuleSlotTracker Slots(F.getParent(), /*ShouldInitializeAllMetadata=*/false);
  Slots.incorporateFunction(F);
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (BasicBlock *Header = L->getHeader(); !Header->hasName())
      Header->setName(Twine(Slots.getLocalSlot(Header)));
}

void normalizeLoops(Function &F, DominatorTree &DT, LoopInfo &Loops) {
  if (Loops.empty())
    return;
  if (!F.getSubprogram())
    nameHeaders(F, Loops);
  markDisjoint(F);
  for (Loop *L : to_vector(Loops))
    simplifyLoop(L, &DT, &Loops, /*SE=*/nullptr, /*AC=*/nullptr,
                 /*MSSAU=*/nullptr, /*PreserveLCSSA=*/false);
  for (Loop *L : Loops.getLoopsInPreorder())
    if (L->isInnermost())
      mergeSteps(*L, Loops);
}

} // namespace lanewise
