#include "emit/Cleanup.h"
#include "emit/Hoisting.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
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

void unrollScalarCode(Arm &Code, FunctionAnalysisManager &FAM, bool Unroll) {
  Function &F = Code.function();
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
