#include "contest/StandIn.h"
#include "analysis/Statements.h"
#include "feedback/Fingerprints.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise {

// LLVM's CloneFunction would also copy the debug information, at length.
StandIn::StandIn(Function &F, FunctionAnalysisManager &FAM, bool KeepsVariables)
    : FAM(FAM),
      Copy(Function::Create(F.getFunctionType(), F.getLinkage(),
                            F.getAddressSpace(), F.getName() + StandInSuffix,
                            F.getParent())) {
  Copy->copyAttributesFrom(&F);
  Copy->copyMetadata(&F, 0);
  ValueToValueMapTy Copies;
  for (auto [Own, Other] : zip(F.args(), Copy->args())) {
    Other.setName(Own.getName());
    Copies[&Own] = &Other;
  }
  for (BasicBlock &Block : F) {
    BasicBlock *Other = CloneBasicBlock(&Block, Copies, "", Copy);
    Copies[&Block] = Other;
    if (Block.hasAddressTaken())
      Copies[BlockAddress::get(&Block)] = BlockAddress::get(Other);
  }
  // An assignment's number would tie the two functions together.
  at::deleteAll(Copy);
  ValueMapper Mapper(Copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
  for (auto [Own, Other] : zip(instructions(F), instructions(*Copy))) {
    if (!KeepsVariables)
      Other.dropDbgRecords();
    Mapper.remapDbgRecordRange(F.getParent(), Other.getDbgRecordRange());
    Mapper.remapInstruction(Other);
    if (mayEndStatements(Own) || isa<MemIntrinsic>(Own))
      Originals[&Other] = &Own;
  }
}

StandIn::~StandIn() {
  Originals.clear();
  FAM.clear(*Copy, Copy->getName());
  Copy->eraseFromParent();
}

} // namespace lanewise
