#include "dispatch/Rounding.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

constexpr StringLiteral UnfusedMark = "lanewise-unfused";

/// Each width has a routine of its own in a vector library. And which of two
/// zeros fmin or fmax gives depends on the order of its operands.
static bool dependsOnWidth(const CallInst &Call, const TargetLibraryInfo &TLI) {
  const Function *Callee = Call.getCalledFunction();
  if (is_contained({Intrinsic::minnum, Intrinsic::maxnum},
                   Call.getIntrinsicID()))
    return any_of(Call.args(),
                  [](const Value *V) { return isa<PHINode>(V); }) ||
           any_of(Call.users(), IsaPred<PHINode>);
  return Callee && (TLI.isFunctionVectorizable(Callee->getName()) ||
                    !VFDatabase::getMappings(Call).empty());
}

static bool roundsFreely(const BasicBlock &Block,
                         const TargetLibraryInfo &TLI) {
  return any_of(Block, [&](const Instruction &I) {
    return isa<FPMathOperator>(I) &&
           (I.hasAllowReassoc() || I.hasAllowReciprocal() ||
            I.hasApproxFunc() || I.hasNoSignedZeros() ||
            (isa<CallInst>(I) && dependsOnWidth(cast<CallInst>(I), TLI)));
  });
}

bool roundsFreely(const Loop &L, const TargetLibraryInfo &TLI) {
  // LLVM takes a request for vectors as leave to regroup a sum.
  auto MayRegroup = [](const Loop *Some) {
    return (hasVectorizeTransformation(Some) & TM_Enable) &&
           any_of(Some->getHeader()->phis(),
                  [](const PHINode &Phi) { return isa<FPMathOperator>(Phi); });
  };
  return any_of(L.getLoopsInPreorder(), MayRegroup) ||
         any_of(L.blocks(), [&](const BasicBlock *Block) {
           return roundsFreely(*Block, TLI);
         });
}

bool roundsFreely(const Function &F, const LoopInfo &Loops,
                  const TargetLibraryInfo &TLI) {
  return any_of(F,
                [&](const BasicBlock &Block) {
                  return roundsFreely(Block, TLI);
                }) ||
         any_of(Loops, [&](const Loop *L) { return roundsFreely(*L, TLI); });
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
    // The back end may make products of a power, or of a division by a
    // constant.
    const auto *Call = dyn_cast<IntrinsicInst>(&I);
    bool IsProduct =
        (Call && is_contained({Intrinsic::powi, Intrinsic::pow},
                              Call->getIntrinsicID())) ||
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
