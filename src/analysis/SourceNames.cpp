#include "analysis/SourceNames.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"

using namespace llvm;

namespace lanewise {

static std::string variableName(const Value *V) {
  SmallVector<DbgVariableRecord *> Records;
  if (!isa<Constant>(V))
    findDbgUsers(const_cast<Value *>(V), Records);
  // The outermost variable is the one that the author wrote.
  auto *Own = find_if(Records,
                      [](auto *R) { return !R->getDebugLoc().getInlinedAt(); });
  if (!Records.empty())
    return (Own == Records.end() ? Records.front() : *Own)
        ->getVariable()
        ->getName()
        .str();
  return isa<GlobalValue>(V) ? demangle(V->getName())
                             : V->getName().split('.').first.str();
}

static std::string named(StringRef What, const Value *V, StringRef Otherwise) {
  std::string Name = variableName(V);
  return Name.empty() ? Otherwise.str() : (What + "'" + Name + "'").str();
}

std::string describe(const Instruction *I) {
  if (!I)
    return "";
  std::string Text;
  if (const Value *Address = getLoadStorePointerOperand(I))
    Text =
        isa<LoadInst>(I)
            ? named("the load from ", getUnderlyingObject(Address), "the load")
            : named("the store to ", getUnderlyingObject(Address), "the store");
  else if (const auto *Call = dyn_cast<CallBase>(I))
    Text = named("the call to ", Call->getCalledOperand(), "the call");
  else if (isa<PHINode>(I))
    Text = named("", I, "a variable");
  else
    Text = I->isTerminator() ? "the test"
                             : formatv("the '{0}'", I->getOpcodeName()).str();
  if (I->getDebugLoc() && I->getDebugLoc().getLine())
    Text += formatv(" on line {0}", I->getDebugLoc().getLine()).str();
  return Text;
}

} // namespace lanewise
