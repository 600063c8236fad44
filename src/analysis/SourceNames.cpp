#include "analysis/SourceNames.h"
#include "compat/Utilities.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanewise {

static std::string variableName(const Value *V) {
  SmallVector<DbgVariableRecord *> Records;
  if (!isa<Constant>(V))
    Records = debugRecordsOf(*const_cast<Value *>(V));
  // The outermost variable is the one that the author wrote.
  auto *Own = find_if(Records,
                      [](auto *R) { return !R->getDebugLoc().getInlinedAt(); });
  if (!Records.empty())
    return (Own == Records.end() ? Records.front() : *Own)
        ->getVariable()
        ->getName()
        .str();
  return isa<GlobalValue>(V) ? sourceName(V->getName())
                             : V->getName().split('.').first.str();
}

static std::string named(StringRef What, const Value *V, StringRef Otherwise) {
  std::string Name = variableName(V);
  return Name.empty() ? Otherwise.str() : (What + "'" + Name + "'").str();
}

std::string sourceName(StringRef Symbol) {
  static const Regex Hashed("^(.+)(::h[0-9a-f]{16}|\\.llvm\\.[0-9]+)$");
  return Hashed.sub("\\1", demangle(Hashed.sub("\\1", Symbol)));
}

constexpr StringLiteral NameMark = "lanewise-source";

void setSourceName(Function &F, StringRef Name) { F.addFnAttr(NameMark, Name); }

std::string sourceName(const Function &F) {
  if (F.hasFnAttribute(NameMark))
    return F.getFnAttribute(NameMark).getValueAsString().str();
  return F.getName().starts_with("_Q") && F.getSubprogram()
             ? F.getSubprogram()->getName().str()
             : sourceName(F.getName());
}

DebugLoc inUsersCode(DebugLoc Place) {
  static const Regex Library(
      "/include/c\\+\\+/|(^|/)library/(core|alloc|std)/src/");
  for (const DILocation *Frame = Place; Frame; Frame = Frame->getInlinedAt())
    if (!Library.match(Frame->getFilename()))
      return Frame;
  return Place;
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
  if (DebugLoc Place = inUsersCode(I->getDebugLoc()); Place && Place.getLine())
    Text += formatv(" on line {0}", Place.getLine()).str();
  return Text;
}

} // namespace lanewise
