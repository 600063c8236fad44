#include "analysis/Aliasing.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise {

/// Whether \p Scopes has one that starts anew inside \p L. Such a scope, left
/// by an inlined "restrict" helper, says nothing about other iterations.
static bool isDeclaredInside(const MDNode *Scopes, const Loop &L) {
  if (!Scopes)
    return false;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (const auto *Declaration = dyn_cast<NoAliasScopeDeclInst>(&I))
        if (is_contained(Scopes->operands(),
                         Declaration->getScopeList()->getOperand(0)))
          return true;
  return false;
}

static MemoryLocation footprint(const Instruction *Access, const Loop &L) {
  AAMDNodes Tags = Access->getAAMetadata();
  if (isDeclaredInside(Tags.Scope, L))
    Tags.Scope = nullptr;
  const auto *Fill = dyn_cast<MemSetInst>(Access);
  return MemoryLocation::getBeforeOrAfter(
      Fill ? Fill->getRawDest() : getLoadStorePointerOperand(Access), Tags);
}

bool mayOverlap(const Analyses &A, const Loop &L, const Instruction *First,
                const Instruction *Second) {
  if (First->hasMetadata(LLVMContext::MD_invariant_load) ||
      Second->hasMetadata(LLVMContext::MD_invariant_load))
    return false;
  // Without this, select(c, a, b) and select(c, b, a) would count as distinct.
  BatchAAResults AcrossIterations(A.AA);
  AcrossIterations.enableCrossIterationMode();
  return !AcrossIterations.isNoAlias(footprint(First, L), footprint(Second, L));
}

bool mayBeInPlace(const Instruction *Load, const Instruction *Store) {
  auto ComesFromCaller = [](const Instruction *Access) {
    const Value *Array = getUnderlyingObject(getLoadStorePointerOperand(Access),
                                             /*MaxLookup=*/0);
    return isa<Argument>(Array) || !isIdentifiedObject(Array);
  };
  return isa<LoadInst>(Load) && isa<StoreInst>(Store) &&
         !Load->hasMetadata(LLVMContext::MD_invariant_load) &&
         ComesFromCaller(Load) && ComesFromCaller(Store);
}

} // namespace lanewise
