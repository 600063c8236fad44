#include "analysis/LoopFacts.h"
#include "analysis/Aliasing.h"
#include "analysis/ExitCount.h"
#include "analysis/Refusal.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Walks the first iteration in order, since a load may be made early only if
/// scalar code is known to make it too.
class FirstIteration {
public:
  FirstIteration(const Analyses &A, const Loop &L, LoopFacts &Facts)
      : A(A), L(L), Facts(Facts) {}

  void visit(Instruction &I);
  void passExit(BasicBlock *Exiting);

private:
  bool canLoadEarly(LoadInst &Load) const;
  bool usesStale(const Instruction &I) const {
    return any_of(I.operands(), [&](Value *V) { return Stale.contains(V); });
  }

  const Analyses &A;
  const Loop &L;
  LoopFacts &Facts;
  SmallVector<StoreInst *> Stores;
  /// Values from a load that follows a store. Read in front of the loop, they
  /// may be ones that scalar code never sees, until the guards say otherwise.
  SmallPtrSet<Value *, 8> Stale;
  bool ExitIsStale = false;
};

} // namespace

bool FirstIteration::canLoadEarly(LoadInst &Load) const {
  if (!Load.isSimple() || ExitIsStale || usesStale(Load) ||
      A.LI.getLoopFor(Load.getParent()) != &L)
    return false;
  std::optional<Affine> Address = Facts.Values.affine(Load.getPointerOperand());
  return Address && Address->Step->isZero() &&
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
    Size += Block->size();
  }
  if (Size > MostInstructions)
    return refuse(Reason::TooLarge);

  const SCEV *Exact = exactIterations(A, L, Facts.Values);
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
