#include "emit/arm/Cleanup.h"
#include "emit/arm/Hoisting.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LoopLoadElimination.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;

namespace lanewise {

/// Runs without a pass manager, so that the host's instrumentation and its
/// bisection never see an arm.
template <typename... Passes>
static void run(Function &F, FunctionAnalysisManager &FAM, Passes... Each) {
  (FAM.invalidate(F, Each.run(F, FAM)), ...);
  FAM.clear(F, F.getName());
}

void cleanUp(Arm &Code, FunctionAnalysisManager &FAM, bool IsNest) {
  EliminateUnreachableBlocks(Code.function());
  run(Code.function(), FAM, PromotePass(), EarlyCSEPass(), ADCEPass());
  if (!IsNest)
    return;
  hoistInvariants(Code.function());
  run(Code.function(), FAM, EarlyCSEPass());
}

/// Whether \p L loads what its only store wrote in the iteration before.
static bool reloadsLastResult(const Loop &L, Function &F,
                              FunctionAnalysisManager &FAM) {
  BasicBlock &Body = *L.getHeader();
  auto Stores = filter_to_vector(make_pointer_range(Body), IsaPred<StoreInst>);
  if (L.getNumBlocks() > 1 || Stores.size() != 1)
    return false;
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  const SCEV *To = SE.getSCEV(getLoadStorePointerOperand(Stores[0]));
  return any_of(Body, [&](Instruction &I) {
    const auto *From =
        isa<LoadInst>(I) ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(I.getOperand(0)))
                         : nullptr;
    return From && From->getPostIncExpr(SE) == To;
  });
}

void unrollScalarCode(Arm &Code, FunctionAnalysisManager &FAM, bool Unroll) {
  Function &F = Code.function();
  if (Unroll && any_of(FAM.getResult<LoopAnalysis>(F), [&](const Loop *L) {
        return reloadsLastResult(*L, F, FAM);
      }))
    FAM.invalidate(F, LoopLoadEliminationPass().run(F, FAM));
  if (Unroll)
    run(F, FAM, LoopUnrollPass(), EarlyCSEPass(), ADCEPass());
  DominatorTree DT(F);
  LoopInfo LI(DT);
  for (Loop *L : LI.getLoopsInPreorder()) {
    SmallVector<BasicBlock *> Latches;
    L->getLoopLatches(Latches);
    markAsDone(Latches[0]->getTerminator(), L->getLoopID(),
               /*MayUnroll=*/false);
    L->setLoopID(
        Latches[0]->getTerminator()->getMetadata(LLVMContext::MD_loop));
  }
}

} // namespace lanewise
