#include "emit/NarrowingStores.h"
#include "emit/Lanes.h"
#include "target/ShuffleCost.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise {

/// The back end finds truncations in shuffles, in arithmetic, behind a cast to
/// floats, and in a load that LTO has forwarded.
static bool mayBeNarrowed(const Value *V) {
  return is_contained({8U, 16U, 32U}, V->getType()->getScalarSizeInBits()) &&
         lanesOf(V) > 1 && !isa<Constant>(V);
}

void fenceNarrowingStores(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Store = dyn_cast<IntrinsicInst>(&I);
    // Whatever the mask: it may become a constant later, as under LTO.
    if (!Store || Store->getIntrinsicID() != Intrinsic::masked_store ||
        !mayBeNarrowed(Store->getArgOperand(0)))
      continue;
    Builder B(Store);
    Value *V = Store->getArgOperand(0);
    unsigned Lanes = lanesOf(V);
    unsigned Padded = std::max(llvm::bit_ceil(Lanes),
                               BlockBits / V->getType()->getScalarSizeInBits());
    if (Padded > Lanes)
      V = permute(B, V, createSequentialMask(0, Lanes, Padded - Lanes));
    // In the fence, a lane that is masked off would poison its neighbours.
    V = keepApart(B, B.CreateFreeze(V));
    Store->setArgOperand(0, slice(B, V, 0, Lanes));
  }
}

void fenceBlendedStores(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Store = dyn_cast<StoreInst>(&I);
    auto *Blend =
        Store ? dyn_cast<SelectInst>(Store->getValueOperand()) : nullptr;
    if (!Blend || lanesOf(Blend) == 1 ||
        Blend->getType()->isPtrOrPtrVectorTy() ||
        none_of(drop_begin(Blend->operands()), [&](Value *Side) {
          return getLoadStorePointerOperand(Side) == Store->getPointerOperand();
        }))
      continue;
    Builder B(Store);
    Store->setOperand(0, keepApart(B, B.CreateFreeze(Blend)));
  }
}

} // namespace lanewise
