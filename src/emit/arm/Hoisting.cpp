#include "emit/arm/Hoisting.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise {

static CallInst *asMaskedLoad(Value &V) {
  auto *Call = dyn_cast<IntrinsicInst>(&V);
  return Call && Call->getIntrinsicID() == Intrinsic::masked_load ? Call
                                                                  : nullptr;
}

void markAsUnwritten(Value &Load) {
  // EarlyCSE looks for the metadata only on a plain load.
  if (CallInst *Masked = asMaskedLoad(Load))
    Masked->setDoesNotAccessMemory();
  else if (!isa<LoadInst>(Load))
    return;
  cast<Instruction>(Load).setMetadata(LLVMContext::MD_invariant_load,
                                      MDNode::get(Load.getContext(), {}));
}

static void hoistOutOf(Loop &L, const LoopInfo &LI, const DominatorTree &DT) {
  SmallPtrSet<Value *, 32> Movable;
  auto Move = [&](auto &Self, Value *V) -> void {
    if (!Movable.erase(V))
      return;
    for (Value *Operand : cast<Instruction>(V)->operands())
      Self(Self, Operand);
    cast<Instruction>(V)->moveBefore(
        L.getLoopPreheader()->getTerminator()->getIterator());
  };

  LoopBlocksRPO Order(&L);
  Order.perform(&LI);
  for (BasicBlock *Block : Order)
    for (Instruction &I : make_early_inc_range(*Block)) {
      bool IsLoad = I.hasMetadata(LLVMContext::MD_invariant_load);
      if (!DT.dominates(Block, L.getLoopLatch()) || isa<PHINode>(I) ||
          !(IsLoad ||
            (!I.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&I))) ||
          !all_of(I.operands(), [&](Value *V) {
            return L.isLoopInvariant(V) || Movable.contains(V);
          }))
        continue;
      // Addresses are left to strength reduction.
      Movable.insert(&I);
      if (IsLoad || !I.getType()->isIntOrPtrTy())
        Move(Move, &I);
    }
}

void hoistInvariants(Function &Code) {
  DominatorTree DT(Code);
  LoopInfo LI(DT);
  for (auto Loops = LI.getLoopsInPreorder(); Loop *L : reverse(Loops))
    if (L->getLoopPreheader() && L->getExitingBlock() == L->getLoopLatch() &&
        L->getLoopLatch())
      hoistOutOf(*L, LI, DT);
  for (Instruction &I : instructions(Code)) {
    I.setMetadata(LLVMContext::MD_invariant_load, nullptr);
    if (CallInst *Masked = asMaskedLoad(I))
      Masked->removeFnAttr(Attribute::Memory);
  }
}

} // namespace lanewise
