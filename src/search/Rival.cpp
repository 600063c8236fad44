#include "search/Rival.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise {

bool suitsLoopVectorizer(const Plan &P) {
  return !P.Turns.HasDataExits && !P.Turns.HasDetours && !P.hasTuples() &&
         none_of(P.liveNodes(), [&](NodeId Id) {
           const Node &N = P[Id];
           return N.Serial || N.isUpdate() || N.route<MemoryUse::AtCursor>();
         });
}

bool isPlainWidening(const Proposals &All) {
  const Plan &P = All.Plans.front();
  auto IsPlain = [&](NodeId Id) {
    const Node &N = P[Id];
    if (N.isAccess())
      return N.Mask == NoNode && !N.isUpdate() &&
             (N.Uniform || P.isContiguous(Id));
    return !N.Serial && !N.What.isLibraryCall() &&
           is_contained({Op::Input, Op::Induction, Op::Carried, Op::Compute},
                        N.Kind);
  };
  return All.Plans.size() == 1 && P.Where->TheLoop &&
         P.Where->TheLoop->isInnermost() && !P.Strip && !P.Resumes &&
         P.Conditions.empty() && all_of(P.liveNodes(), IsPlain) &&
         all_of(P.Carries, [](const Carry &C) {
           return C.Kind == Carry::Role::Reduction;
         });
}

/// The terms of the sum, or other such fold, that ends in \p Root.
static unsigned termsOf(const Instruction &Root, unsigned Enough) {
  if (!Root.isAssociative() && !isa<MinMaxIntrinsic>(Root))
    return 1;
  unsigned Terms = 0;
  for (const Value *Operand : {Root.getOperand(0), Root.getOperand(1)}) {
    const auto *Inner = dyn_cast<Instruction>(Operand);
    Terms += Enough > 2 && Inner && Inner->getOpcode() == Root.getOpcode()
                 ? termsOf(*Inner, Enough - 1)
                 : 1;
  }
  return Terms;
}

bool hasSeedsForSlp(const Loop &L) {
  constexpr unsigned LeastTerms = 4, LeastLoads = 3, LeastIntegerPhis = 4;
  for (const BasicBlock *Block : L.blocks()) {
    SmallDenseMap<std::pair<const Value *, Type *>, unsigned> Loads, Stores;
    SmallDenseMap<Type *, unsigned> Phis;
    for (const Instruction &I : *Block) {
      Type *Ty = I.getType();
      if (const Value *Address = getLoadStorePointerOperand(&I)) {
        std::pair Array(getUnderlyingObject(Address), getLoadStoreType(&I));
        if (isa<LoadInst>(I) ? ++Loads[Array] == LeastLoads
                             : ++Stores[Array] == 2)
          return true;
      }
      if (isa<PHINode>(I) && !Ty->isPointerTy() &&
          ++Phis[Ty] >= (Ty->isIntegerTy() ? LeastIntegerPhis : 2))
        return true;
      if (Ty->isVectorTy() || termsOf(I, LeastTerms) >= LeastTerms)
        return true;
    }
  }
  return false;
}

} // namespace lanewise
