#include "analysis/LoopFacts.h"
#include "analysis/Aliasing.h"
#include "analysis/ExitCount.h"
#include "analysis/LocalArrays.h"
#include "analysis/Refusal.h"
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

namespace {

/// Walks the first iteration in order, since a load may be made early only if
/// scalar code is known to make it too.
class FirstIteration {
public:
  FirstIteration(const Analyses &A, const Loop &L, LoopFacts &Facts)
      : A(A), L(L), Facts(Facts), Locals(findLocalArrays(A, L)) {}

  void visit(Instruction &I);
  void passExit(BasicBlock *Exiting);

private:
  bool canLoadEarly(LoadInst &Load) const;
  bool isStoredTo(LoadInst &Load) const;
  bool usesStale(const Instruction &I) const {
    return any_of(I.operands(), [&](Value *V) { return Stale.contains(V); });
  }

  const Analyses &A;
  const Loop &L;
  LoopFacts &Facts;
  LocalArrays Locals;
  SmallVector<StoreInst *> Stores;
  /// Values from a load that follows a store. Read in front of the loop, they
  /// may be ones that scalar code never sees, until the guards say otherwise.
  SmallPtrSet<Value *, 8> Stale;
  bool ExitIsStale = false;
};

} // namespace

/// Whether the loop is sure to change what \p Load reads.
bool FirstIteration::isStoredTo(LoadInst &Load) const {
  const SCEV *Address = A.SE.getSCEV(Load.getPointerOperand());
  return any_of(Facts.Blocks, [&](BasicBlock *Block) {
    return any_of(*Block, [&](Instruction &I) {
      return isa<StoreInst>(I) && A.SE.getSCEV(I.getOperand(1)) == Address;
    });
  });
}

bool FirstIteration::canLoadEarly(LoadInst &Load) const {
  if (Facts.DetoursWrite || !Load.isSimple() || ExitIsStale ||
      usesStale(Load) || Locals.contains(Load.getPointerOperand()) ||
      A.LI.getLoopFor(Load.getParent()) != &L)
    return false;
  std::optional<Affine> Address = Facts.Values.affine(Load.getPointerOperand());
  return Address && Address->Step->isZero() && !isStoredTo(Load) &&
         A.DT.dominates(Load.getParent(), L.getLoopLatch());
}

void FirstIteration::visit(Instruction &I) {
  if (usesStale(I))
    Stale.insert(&I);
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Stores.push_back(Store);
  } else if (auto *Load = dyn_cast<LoadInst>(&I)) {
    if (!canLoadEarly(*Load))
      return;
    Facts.Values.setInvariant(Load);
    Facts.InvariantLoads.push_back({Load, Facts.Count});
    if (any_of(Stores, [&](StoreInst *S) { return mayOverlap(A, L, S, Load); }))
      Stale.insert(Load);
  } else if (!isa<PHINode>(I) && !I.mayReadOrWriteMemory() &&
             !A.Identities.addressArgument(&I) &&
             isSafeToSpeculativelyExecute(&I) &&
             all_of(I.operands(),
                    [&](Value *V) { return Facts.Values.isInvariant(V); })) {
    Facts.Values.setInvariant(&I);
  }
}

void FirstIteration::passExit(BasicBlock *Exiting) {
  Facts.Count = fewerOf(A, Facts.Count,
                        iterationsPastExit(A, L, Facts.Values, Exiting,
                                           Facts.Assumed, Facts.DataExits));
  ExitIsStale |= Stale.contains(Exiting->getTerminator());
}

static bool isRare(const BranchInst &Branch, unsigned Side) {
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
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch || !Branch->isConditional() || L.isLoopExiting(Block) ||
        Facts.Detours.contains(Block))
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
      Facts.Detours.insert_range(Detour);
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

/// Whether \p I would mean something else in the scalar copy of the loop.
static bool cannotBeCopied(const Instruction &I) {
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
    if (!isa<BranchInst, SwitchInst>(End))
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
  FirstIteration Walk(A, L, Facts);
  for (BasicBlock *Block : Facts.Blocks) {
    for (Instruction &I : *Block)
      Walk.visit(I);
    if (!Exact && L.isLoopExiting(Block))
      Walk.passExit(Block);
  }
  if (Exact) {
    Facts.Count = Exact;
    Facts.IsExact = true;
  }
  return Facts;
}

} // namespace lanewise
