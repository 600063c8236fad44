#include "analysis/LoopFacts.h"
#include "analysis/FirstIteration.h"
#include "analysis/Refusal.h"
#include "compat/Branches.h"
#include "compat/Containers.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace lanewise {

/// Front ends call these without saying that they leave memory alone.
static bool isComplexHelper(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && is_contained({"__mulsc3", "__muldc3", "__divsc3", "__divdc3"},
                              Call->getCalledOperand()->getName());
}

static bool isRare(const CondBrInst &Branch, unsigned Side) {
  // A detour costs about as much as 200 cheap scalar iterations, and no price
  // includes that.
  constexpr uint64_t Odds = 256;
  std::array<uint64_t, 2> Weights{};
  if (extractBranchWeights(Branch, Weights[0], Weights[1]))
    return Weights[Side] * Odds < Weights[1 - Side];
  return any_of(*Branch.getSuccessor(Side), [](const Instruction &I) {
    return isa<CallBase>(I) && cast<CallBase>(I).hasFnAttr(Attribute::Cold);
  });
}

static void findDetours(const Analyses &A, const Loop &L, LoopFacts &Facts) {
  for (BasicBlock *Block : Facts.Blocks) {
    if (all_of(predecessors(Block),
               [&](BasicBlock *From) { return Facts.Detours.contains(From); }))
      Facts.Detours.insert(Block);
    auto *Branch = dyn_cast<CondBrInst>(Block->getTerminator());
    if (!Branch || L.isLoopExiting(Block) || Facts.Detours.contains(Block))
      continue;
    for (unsigned Side : {0, 1}) {
      BasicBlock *First = Branch->getSuccessor(Side);
      if (!First->getSinglePredecessor() || !isRare(*Branch, Side))
        continue;
      auto Detour = filter_to_vector(Facts.Blocks, [&](BasicBlock *Some) {
        return A.DT.dominates(First, Some);
      });
      auto Calls = [](const Instruction &I) {
        return isa<CallBase>(I) && !isa<IntrinsicInst>(I);
      };
      if (is_contained(Detour, L.getLoopLatch()) ||
          none_of(Detour,
                  [&](BasicBlock *Some) { return any_of(*Some, Calls); }))
        continue;
      insertAll(Facts.Detours, Detour);
      Facts.DataExits.push_back({Block, Branch->getCondition(), Side == 0});
      break;
    }
  }
  Facts.DetoursWrite = any_of(Facts.Detours, [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      return I.mayWriteToMemory() && !isComplexHelper(I);
    });
  });
  erase_if(Facts.Blocks,
           [&](BasicBlock *Block) { return Facts.Detours.contains(Block); });
}

bool cannotBeCopied(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return isa<AllocaInst>(I) || I.isLifetimeStartOrEnd() ||
         (Call &&
          (Call->isConvergent() || Call->cannotDuplicate() ||
           Call->hasFnAttr(Attribute::ReturnsTwice) ||
           Call->countOperandBundlesOfType(LLVMContext::OB_funclet) > 0));
}

Expected<LoopFacts> LoopFacts::of(const Analyses &A, Loop &L) {
  constexpr size_t MostInstructions = 1000;
  LoopBlocksRPO Order(&L);
  Order.perform(&A.LI);
  if (!L.isLoopSimplifyForm() || L.hasNoExitBlocks() ||
      containsIrreducibleCFG<const BasicBlock *>(Order, A.LI))
    return refuse(Reason::ControlFlow);

  LoopFacts Facts{Evolution(A, L), {Order.begin(), Order.end()}};

  size_t Size = 0;
  for (BasicBlock *Block : Facts.Blocks) {
    Instruction *End = Block->getTerminator();
    if (!isBranchOrSwitch(End))
      return refuse(
          isa<InvokeInst>(End) ? Reason::OpaqueCall : Reason::ControlFlow, End);
    if (Block->hasAddressTaken())
      return refuse(Reason::ControlFlow, End);

    Size += Block->size();
  }
  if (Size > MostInstructions)
    return refuse(Reason::TooLarge);
  if (L.isInnermost())
    findDetours(A, L, Facts);
  if (Facts.Detours.contains(L.getLoopLatch()) ||
      any_of(Facts.Detours, [](const BasicBlock *Block) {
        return any_of(*Block, cannotBeCopied);
      }))
    return refuse(Reason::ControlFlow);

  const SCEV *Exact =
      Facts.Detours.empty() ? exactIterations(A, L, Facts.Values) : nullptr;
  if (!Exact && Facts.Detours.empty())
    Exact = iterationsToEnd(A, L, Facts.Values, Facts.Assumed);
  walkFirstIteration(A, L, Facts, /*CountsExits=*/!Exact);
  if (Exact) {
    Facts.Count = Exact;
    Facts.IsExact = true;
  }
  return Facts;
}

} // namespace lanewise
