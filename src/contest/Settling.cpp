#include "contest/Settling.h"
#include "analysis/Aliasing.h"
#include "compat/Branches.h"
#include "compat/Containers.h"
#include "contest/LoopCopy.h"
#include "emit/OddVectors.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

static bool mayCopy(const Loop &L, const Spliced &Arm) {
  constexpr size_t MostCopied = 600;
  auto Own = setOf<SmallPtrSet<const Value *, 32>>(Arm.Blocks);
  size_t Copied = 0;
  for (const BasicBlock *Block : L.blocks()) {
    if (Block->hasAddressTaken() || !isBranchOrSwitch(Block->getTerminator()))
      return false;
    for (const Instruction &I : *Block)
      if (const auto *Call = dyn_cast<CallBase>(&I);
          I.getType()->isTokenTy() ||
          (Call && (Call->isConvergent() || Call->isInlineAsm()) &&
           !Own.contains(Block)))
        return false;
    Copied += Own.contains(Block) ? 0 : Block->sizeWithoutDebug();
  }
  return Copied <= MostCopied && L.isSafeToClone();
}

/// Leaves \p L with the arm, and makes a copy in which that always declines.
static void unswitch(Loop &L, ArrayRef<CondBrInst *> Tests, DominatorTree &DT,
                     LoopInfo &Loops) {
  formLCSSARecursively(L, DT, &Loops, nullptr);
  BasicBlock *Fork = L.getLoopPreheader();
  IRBuilder<> B(Fork->getTerminator());
  B.SetCurrentDebugLocation(Tests[0]->getDebugLoc());
  // A trip that never reaches the arm may have poison in them.
  Value *Declines = B.CreateOr(map_to_vector(Tests, [&](CondBrInst *Test) {
    return B.CreateFreeze(Test->getCondition());
  }));
  ValueToValueMapTy Copies;
  copyLoop(L, Declines, Copies, DT, Loops);
  auto *First = cast<CondBrInst>(Copies[Tests[0]]);
  First->setCondition(B.getTrue());
  ConstantFoldTerminator(First->getParent());
  for (CondBrInst *Test : Tests) {
    Test->setCondition(B.getFalse());
    ConstantFoldTerminator(Test->getParent());
  }
  removeUnreachableBlocks(*Fork->getParent());
}

static void hoistInvariants(BasicBlock &Block, const DominatorTree &DT,
                            const LoopInfo &Loops) {
  Loop *Around = Loops.getLoopFor(&Block);
  BasicBlock *Before = Around ? Around->getLoopPredecessor() : nullptr;
  if (!Before || !isBranch(Before->getTerminator()))
    return;
  // Hoisting a scalar from a path that may not be taken only costs a register.
  BasicBlock *Latch = Around->getLoopLatch();
  bool AlwaysRuns = !Latch || DT.dominates(&Block, Latch);
  for (Instruction &I : make_early_inc_range(Block))
    if ((AlwaysRuns || I.getType()->isVectorTy()) &&
        Around->hasLoopInvariantOperands(&I) &&
        (!isa<CallBase>(I) || isa<IntrinsicInst>(I)) &&
        !I.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&I))
      I.moveBefore(Before->getTerminator()->getIterator());
}

/// Moves out of \p L the loads from constant tables that each trip begins with,
/// and so the tests of a filter's taps. LLVM loses sight of a table in a phi.
static void hoistConstantLoads(Loop &L) {
  BasicBlock *Before = L.getLoopPreheader();
  for (BasicBlock *Block = L.getHeader(); Before && Block;) {
    for (Instruction &I : make_early_inc_range(*Block)) {
      if (!isGuaranteedToTransferExecutionToSuccessor(&I))
        return;
      bool Changed = false;
      if (auto *Load = dyn_cast<LoadInst>(&I);
          Load && Load->isSimple() && readsConstant(Load) &&
          !Load->hasMetadata(LLVMContext::MD_invariant_load) &&
          L.makeLoopInvariant(Load->getPointerOperand(), Changed))
        Load->moveBefore(Before->getTerminator()->getIterator());
    }
    BasicBlock *Next = Block->getSingleSuccessor();
    Block = Next && Next->getSinglePredecessor() ? Next : nullptr;
  }
}

static bool isLikelyToDecline(const CondBrInst &Test) {
  uint64_t Declines = 0, GoesOn = 0;
  return extractBranchWeights(Test, Declines, GoesOn) && Declines >= GoesOn;
}

/// Later passes would merge the tests, and so make a short count pay for all.
static void keepTestsApart(const Spliced &Arm) {
  for (CondBrInst *Test : Arm.tests())
    if (isLikelyToDecline(*Test))
      IRBuilder<>(Test->getSuccessor(1),
                  Test->getSuccessor(1)->getFirstInsertionPt())
          .CreateIntrinsic(Intrinsic::sideeffect, ArrayRef<Type *>(), {});
}

void settleArms(Function &F, ArrayRef<Spliced> Arms) {
  DominatorTree DT(F);
  LoopInfo Loops(DT);
  for (const Spliced &Arm : Arms) {
    Loop *L =
        Arm.Declined && Arm.entry() ? Loops.getLoopFor(Arm.entry()) : nullptr;
    // With another arm in the loop, there would be four versions.
    if (!L || !mayCopy(*L, Arm) || any_of(Arms, [&](const Spliced &Other) {
          return &Other != &Arm && Other.entry() && L->contains(Other.entry());
        }))
      continue;
    if (!L->getLoopPreheader() &&
        !InsertPreheaderForLoop(L, &DT, &Loops, nullptr,
                                /*PreserveLCSSA=*/false))
      continue;
    hoistConstantLoads(*L);
    SmallVector<CondBrInst *> Tests = Arm.tests();
    auto IsFixed = [&](CondBrInst *Test) {
      bool Changed = false;
      return L->makeLoopInvariant(Test->getCondition(), Changed);
    };
    // A guard that is not expected to fail is not worth a copy of the loop.
    if (none_of(Tests, [&](CondBrInst *Test) {
          return isLikelyToDecline(*Test) && IsFixed(Test);
        }))
      continue;
    erase_if(Tests, std::not_fn(IsFixed));
    unswitch(*L, Tests, DT, Loops);
    DT.recalculate(F);
    Loops = LoopInfo(DT);
  }
  for (const Spliced &Arm : Arms)
    if (Loop *L = Arm.entry() ? Loops.getLoopFor(Arm.entry()) : nullptr)
      hoistConstantLoads(*L);
  for_each(Arms, keepTestsApart);
  for (const Spliced &Arm : Arms)
    for (Value *Block : Arm.Blocks)
      if (Block)
        hoistInvariants(*cast<BasicBlock>(Block), DT, Loops);
  for (const Spliced &Arm : Arms)
    for (Value *Block : Arm.Blocks)
      if (Block)
        padOddVectors(*cast<BasicBlock>(Block));
}

} // namespace lanewise
