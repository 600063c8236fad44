#include "contest/LoopCopy.h"
#include "compat/Branches.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise {

SmallVector<BasicBlock *> copyLoop(Loop &L, Value *Test,
                                   ValueToValueMapTy &Copies, DominatorTree &DT,
                                   LoopInfo &Loops) {
  BasicBlock *Fork = L.getLoopPreheader();
  BasicBlock *Own = SplitBlock(Fork, Fork->getTerminator(), &DT, &Loops);
  SmallVector<BasicBlock *> Exits, Blocks;
  L.getUniqueExitBlocks(Exits);
  cloneLoopWithPreheader(Own, Fork, &L, Copies, ".copy", &Loops, &DT, Blocks);
  remapInstructionsInBlocks(Blocks, Copies);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (unsigned Index : seq(Phi.getNumIncomingValues()))
        if (BasicBlock *From = Phi.getIncomingBlock(Index); L.contains(From)) {
          Value *V = Phi.getIncomingValue(Index), *Copy = Copies.lookup(V);
          Phi.addIncoming(Copy ? Copy : V, cast<BasicBlock>(Copies[From]));
        }
  ReplaceInstWithInst(Fork->getTerminator(),
                      createFork(Test, Blocks.front(), Own));
  return Blocks;
}

} // namespace lanewise
