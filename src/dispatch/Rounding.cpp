#include "dispatch/Rounding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

constexpr StringLiteral UnfusedMark = "lanewise-unfused";

bool roundsFreely(const Loop &L) {
  // LLVM takes a request for vectors as leave to regroup a sum.
  bool MayRegroup = any_of(L.getLoopsInPreorder(), [](const Loop *Some) {
    return hasVectorizeTransformation(Some) & TM_Enable;
  });
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      return isa<FPMathOperator>(I) &&
             (I.hasAllowReassoc() || I.hasAllowReciprocal() ||
              I.hasApproxFunc() || I.hasNoSignedZeros() ||
              (MayRegroup && isa<PHINode>(I)));
    });
  });
}

void unfuse(Function &Copy) {
  for (Instruction &I : make_early_inc_range(instructions(Copy))) {
    if (isa<FPMathOperator>(I))
      I.setHasAllowContract(false);
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (!Call || Call->getIntrinsicID() != Intrinsic::fmuladd)
      continue;
    IRBuilder<> B(Call);
    B.setFastMathFlags(Call->getFastMathFlags());
    Call->replaceAllUsesWith(
        B.CreateFAdd(B.CreateFMul(Call->getOperand(0), Call->getOperand(1)),
                     Call->getOperand(2)));
    Call->eraseFromParent();
  }
  Copy.addFnAttr(UnfusedMark);
}

bool fenceProducts(Function &F) {
  if (!F.hasFnAttribute(UnfusedMark))
    return false;
  for (Instruction &I : instructions(F)) {
    Type *Lane = I.getType()->getScalarType();
    // A division by a power of two becomes a product too.
    bool IsProduct =
        I.getOpcode() == Instruction::FMul ||
        (I.getOpcode() == Instruction::FDiv && isa<Constant>(I.getOperand(1)));
    if (!IsProduct || !(Lane->isFloatTy() || Lane->isDoubleTy()))
      continue;
    Value *Fence =
        IRBuilder<>(I.getNextNode()).CreateArithmeticFence(&I, I.getType());
    I.replaceUsesWithIf(Fence, [&](Use &U) { return U.getUser() != Fence; });
  }
  return true;
}

} // namespace lanewise
