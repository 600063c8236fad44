#include "advice/MemoryRemedies.h"
#include "analysis/SourceNames.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

template <typename Kind> static SmallVector<Kind *> allOf(const Loop &L) {
  SmallVector<Kind *> Found;
  for (Instruction *I : instructionsOf(L))
    if (auto *Own = dyn_cast<Kind>(I))
      Found.push_back(Own);
  return Found;
}

static bool hasCallThatWrites(const Loop &L) {
  return any_of(allOf<CallBase>(L), [](CallBase *Call) {
    return Call->mayWriteToMemory() && !isAssumeLikeIntrinsic(Call);
  });
}

Change dropVolatile(const Patient &P) {
  Changes Made;
  auto Drop = [&](auto *Access) {
    if (Access->isVolatile())
      Made.add(describe(Access));
    Access->setVolatile(false);
  };
  for_each(allOf<LoadInst>(P.L), Drop);
  for_each(allOf<StoreInst>(P.L), Drop);
  return Made.all();
}

Change restrictOutputs(const Patient &P) {
  Changes Made;
  for (StoreInst *Store : allOf<StoreInst>(P.L)) {
    auto *Output = dyn_cast<Argument>(
        getUnderlyingObject(Store->getPointerOperand(), /*MaxLookup=*/0));
    std::string Name = Output ? variableName(Output) : "";
    if (Name.empty() || Name == "this" || Output->hasNoAliasAttr())
      continue;
    Output->addAttr(Attribute::NoAlias);
    Made.add("'" + Name + "'");
  }
  return Made.all();
}

Change hoistLoads(const Patient &P) {
  constexpr size_t MostLoads = 4;
  if (hasCallThatWrites(P.L) || !P.L.getLoopPreheader())
    return std::nullopt;
  SmallVector<StoreInst *> Stores = allOf<StoreInst>(P.L);
  Changes Made;
  size_t Hoisted = 0;
  for (LoadInst *Load : allOf<LoadInst>(P.L)) {
    bool Moved = false;
    const Value *Object = getUnderlyingObject(Load->getPointerOperand());
    auto MayBeMeant = [&](StoreInst *Store) {
      return getUnderlyingObject(Store->getPointerOperand()) == Object &&
             !P.A.AA.isNoAlias(MemoryLocation::get(Store),
                               MemoryLocation::get(Load));
    };
    if (!Load->isSimple() || Hoisted == MostLoads ||
        !P.L.makeLoopInvariant(Load->getPointerOperand(), Moved) ||
        any_of(Stores, MayBeMeant))
      continue;
    Made.add(describe(Load));
    Load->moveBefore(P.L.getLoopPreheader()->getTerminator()->getIterator());
    ++Hoisted;
  }
  return Made.all();
}

bool mayBeIndependent(const Patient &P) {
  SmallVector<StoreInst *> Stores = allOf<StoreInst>(P.L);
  auto MayFeed = [&](StoreInst *Store, LoadInst *Load) {
    const SCEV *To = P.A.SE.getSCEV(Store->getPointerOperand()),
               *From = P.A.SE.getSCEV(Load->getPointerOperand());
    return P.A.SE.getPointerBase(To) == P.A.SE.getPointerBase(From) &&
           (To != From || !isa<SCEVAddRecExpr>(To) ||
            cast<SCEVAddRecExpr>(To)->getLoop() != &P.L);
  };
  return !Stores.empty() && !hasCallThatWrites(P.L) &&
         none_of(allOf<LoadInst>(P.L), [&](LoadInst *Load) {
           return any_of(
               Stores, [&](StoreInst *Store) { return MayFeed(Store, Load); });
         });
}

bool declareIndependent(const Patient &P) {
  if (P.L.isAnnotatedParallel())
    return false;
  LLVMContext &Context = P.F.getContext();
  MDNode *Group = MDNode::getDistinct(Context, {});
  for (Instruction *I : instructionsOf(P.L))
    if (I->mayReadOrWriteMemory())
      I->setMetadata(LLVMContext::MD_access_group, Group);
  MDNode *Promise = MDNode::get(
      Context, {MDString::get(Context, "llvm.loop.parallel_accesses"), Group});
  P.L.setLoopID(
      makePostTransformationMetadata(Context, P.L.getLoopID(), {}, Promise));
  return true;
}

} // namespace lanewise
