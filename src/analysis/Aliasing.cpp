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

bool readsConstant(const Instruction *Access) {
  const auto *Load = dyn_cast<LoadInst>(Access);
  if (!Load)
    return false;
  SmallVector<const Value *, 4> Objects;
  getUnderlyingObjects(Load->getPointerOperand(), Objects, nullptr,
                       /*MaxLookup=*/0);
  auto IsConstant = [&](const Value *Object) {
    const auto *Global = dyn_cast<GlobalVariable>(Object);
    return Global ? Global->isConstant()
                  : isa<ConstantPointerNull>(Object) &&
                        !NullPointerIsDefined(Load->getFunction(),
                                              Load->getPointerAddressSpace());
  };
  return all_of(Objects, IsConstant) ||
         Load->hasMetadata(LLVMContext::MD_invariant_load);
}

/// LLVM gives up on a pointer that goes through the phis of several loops.
static bool isLocalToOne(const MemoryLocation &First,
                         const MemoryLocation &Second) {
  SmallVector<const Value *, 4> OfFirst, OfSecond;
  getUnderlyingObjects(First.Ptr, OfFirst, nullptr, /*MaxLookup=*/0);
  getUnderlyingObjects(Second.Ptr, OfSecond, nullptr, /*MaxLookup=*/0);
  auto IsOwn = [](const Value *Local, const Value *Other) {
    return isa<AllocaInst>(Local) && Local != Other &&
           isa<AllocaInst, Argument, GlobalVariable>(Other);
  };
  return all_of(OfFirst, [&](const Value *X) {
    return all_of(OfSecond,
                  [&](const Value *Y) { return IsOwn(X, Y) || IsOwn(Y, X); });
  });
}

static bool mayMeet(const Analyses &A, const MemoryLocation &First,
                    const MemoryLocation &Second) {
  // Without this, select(c, a, b) and select(c, b, a) would count as distinct.
  BatchAAResults AcrossIterations(A.AA);
  AcrossIterations.enableCrossIterationMode();
  return !AcrossIterations.isNoAlias(First, Second) &&
         !isLocalToOne(First, Second);
}

bool mayOverlap(const Analyses &A, const Loop &L, const Instruction *First,
                const Instruction *Second) {
  return !readsConstant(First) && !readsConstant(Second) &&
         mayMeet(A, footprint(First, L), footprint(Second, L));
}

bool mayOverlap(const Analyses &A, const Region &R, const Instruction *First,
                const Instruction *Second) {
  return R.TheLoop ? mayOverlap(A, *R.TheLoop, First, Second)
                   : !A.AA.isNoAlias(MemoryLocation::get(First),
                                     MemoryLocation::get(Second));
}

bool mayOverwrite(const Analyses &A, const Loop &L, const Instruction *Load,
                  const Instruction *Store) {
  auto Untyped = [&](const Instruction *Access) {
    MemoryLocation Where = footprint(Access, L);
    Where.AATags.TBAA = nullptr;
    return Where;
  };
  return isa<LoadInst>(Load) && !readsConstant(Load) &&
         mayMeet(A, Untyped(Load), Untyped(Store));
}

bool mayBeInPlace(const Analyses &A, const Instruction *Load,
                  const Instruction *Store) {
  if (!isa<LoadInst>(Load) || !isa<StoreInst>(Store) || readsConstant(Load))
    return false;
  auto ArrayOf = [](const Instruction *Access) {
    return getUnderlyingObject(getLoadStorePointerOperand(Access),
                               /*MaxLookup=*/0);
  };
  const Value *Input = ArrayOf(Load), *Output = ArrayOf(Store);
  // "restrict" is not believed, but no caller can name what its callee makes.
  auto IsMadeHere = [](const Value *Array) {
    return isa<AllocaInst>(Array) || isNoAliasCall(Array);
  };
  if (isa<Argument>(Input) || isa<Argument>(Output))
    return !IsMadeHere(Input) && !IsMadeHere(Output);
  // Without the tags of types and scopes.
  return !A.AA.isNoAlias(MemoryLocation::getBeforeOrAfter(Input),
                         MemoryLocation::getBeforeOrAfter(Output));
}

} // namespace lanewise
