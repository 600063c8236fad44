#include "analysis/SourceNames.h"
#include "analysis/Region.h"
#include "compat/Intrinsics.h"
#include "compat/Utilities.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanewise {

std::string variableName(const Value *V) {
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

std::string shortName(const DISubprogram &Function) {
  auto Bare = [](StringRef Name) {
    return Name.starts_with("operator") ? Name : Name.split('<').first;
  };
  const DIScope *Named = &Function;
  // A closure goes by the function that has it.
  auto IsClosure = [](const DIScope *Scope) {
    return Scope->getName().empty() || Scope->getName().starts_with('{') ||
           (Scope->getName() == "operator()" && Scope->getScope() &&
            Scope->getScope()->getName().empty());
  };
  while (Named && IsClosure(Named))
    Named = Named->getScope();
  if (!Named || isa<DIFile, DICompileUnit>(Named))
    return "a closure";
  const auto *Class = dyn_cast_if_present<DICompositeType>(Named->getScope());
  return ((Class ? Bare(Class->getName()) + "::" : Twine()) +
          Bare(Named->getName()))
      .str();
}

std::string shortName(const Function &F) {
  if (F.getSubprogram() && !F.isDeclaration())
    return shortName(*F.getSubprogram());
  if (StringRef Name = F.getName(); Name.consume_front("llvm."))
    return Name.split('.').first.str();
  // _FORTIFY_SOURCE puts these in place of what the source calls.
  if (StringRef Name = F.getName();
      Name.consume_front("__") && Name.consume_back("_chk"))
    return Name.str();
  return StringRef(sourceName(F)).split('(').first.str();
}

SourceLanguage languageOf(const DISubprogram *Function) {
  StringRef Producer =
      Function && Function->getUnit() ? Function->getUnit()->getProducer() : "";
  // Rust and Numba also call themselves clang.
  constexpr std::pair<StringLiteral, SourceLanguage> Signs[] = {
      {"rustc", SourceLanguage::Rust},
      {"Numba", SourceLanguage::Other},
      {"julia", SourceLanguage::Julia},
      {"flang", SourceLanguage::Fortran},
      {"clang", SourceLanguage::C}};
  for (auto [Word, Language] : Signs)
    if (Producer.contains(Word))
      return Language;
  return SourceLanguage::Other;
}

static bool isLibraryFile(StringRef Path) {
  static const Regex Library(
      "/include/c\\+\\+/|^/usr/(local/)?include/|/lib/clang/[0-9]+/include/|"
      "(^|/)library/(core|alloc|std)/src/|/\\.cargo/registry/");
  return Library.match(Path);
}

bool isInLibrary(const DebugLoc &Place) {
  return Place && isLibraryFile(Place->getFilename());
}

bool isInLibrary(const Function &F) {
  return F.getSubprogram() && isLibraryFile(F.getSubprogram()->getFilename());
}

DebugLoc inUsersCode(DebugLoc Place) {
  for (const DILocation *Frame = Place; Frame; Frame = Frame->getInlinedAt())
    if (!isLibraryFile(Frame->getFilename()))
      return Frame;
  return Place;
}

/// 0 if it has none. Julia writes that as -1.
static unsigned lineOf(const DILocation *Place) {
  return Place && Place->getLine() <= INT32_MAX ? Place->getLine() : 0;
}

std::pair<unsigned, unsigned> linesOf(const Region &R, const DebugLoc &Place) {
  unsigned First = lineOf(Place), Last = First;
  if (!First)
    return {};
  auto Cover = [&](const DILocation *Frame) {
    for (; Frame; Frame = Frame->getInlinedAt())
      if (unsigned Line = lineOf(Frame);
          Line && Frame->getFile() == Place->getFile() &&
          Frame->getScope()->getSubprogram() ==
              Place->getScope()->getSubprogram()) {
        First = R.TheLoop ? First : std::min(First, Line);
        Last = std::max(Last, Line);
      }
  };
  if (R.TheLoop)
    Cover(R.TheLoop->getLocRange().getEnd());
  if (Last == First)
    for (const BasicBlock *Block : R.Blocks)
      for (const Instruction &I : *Block)
        Cover(I.getDebugLoc());
  return {First, Last};
}

static std::string describeCall(const CallBase &Call) {
  if (const Value *Slot = lifetimeSlot(Call))
    return named("the local variable ", Slot, "a local variable");
  if (isa<MemIntrinsic>(Call))
    return isa<MemSetInst>(Call) ? "the fill of memory" : "the copy of memory";
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return Call.isInlineAsm() ? "the inline assembly"
                              : "the call through a pointer";
  return "the call to '" + shortName(*Callee) + "'";
}

/// A pointer that was loaded and has no name goes by what it was loaded from.
static std::string describeAccess(StringRef What, StringRef Preposition,
                                  const Value *Address) {
  const Value *Object = getUnderlyingObject(Address);
  while (isa<LoadInst>(Object) && variableName(Object).empty()) {
    Object = getUnderlyingObject(cast<LoadInst>(Object)->getPointerOperand());
    Preposition = " through ";
  }
  return named((What + Preposition).str(), Object, What);
}

std::string describe(const Instruction *I) {
  if (!I)
    return "";
  std::string Text;
  if (const Value *Address = getLoadStorePointerOperand(I))
    Text = isa<LoadInst>(I) ? describeAccess("the load", " from ", Address)
                            : describeAccess("the store", " to ", Address);
  else if (const auto *Call = dyn_cast<CallBase>(I))
    Text = describeCall(*Call);
  else if (isa<PHINode>(I))
    Text = named("", I, "a variable");
  else if (isa<IndirectBrInst>(I))
    Text = "the computed goto";
  else
    Text = I->isTerminator() ? "the test"
                             : formatv("the '{0}'", I->getOpcodeName()).str();
  if (unsigned Line = lineOf(inUsersCode(I->getDebugLoc())))
    Text += formatv(" on line {0}", Line).str();
  return Text;
}

} // namespace lanewise
