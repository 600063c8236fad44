// For uops.py: prints what the model counts in each body of a module, as a line
// of JSON. A body is a loop's own blocks, or a function's outside its loops.
//
//     count_uops FILE [FUNCTION]
//
// Given a function, it adds the count for each instruction.
#include "compat/Triples.h"
#include "cost/LoopLimits.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace lanewise;

using Instructions = SmallVector<const Instruction *, 0>;

/// The same for bodies that do the same operations on the same types.
static uint64_t shapeOf(const Instructions &Body) {
  std::string Text;
  raw_string_ostream Out(Text);
  for (const Instruction *I : Body) {
    const auto *Call = dyn_cast<CallBase>(I);
    Out << I->getOpcodeName() << *I->getType()
        << (Call ? Call->getIntrinsicID() : 0);
  }
  return xxh3_64bits(Text);
}

static json::Array listingOf(const Instructions &Body,
                             const UopTable &Lowered) {
  ModuleSlotTracker Names(Body.front()->getModule());
  json::Array Lines;
  for (const Instruction *I : Body) {
    std::string Text;
    raw_string_ostream Out(Text);
    I->print(Out, Names);
    Lines.push_back(
        json::Array{Lowered.at(I)[Limit::Issue],
                    json::fixUTF8(StringRef(Text).split(", !").first)});
  }
  return Lines;
}

static void printBodies(Function &F, const TargetTransformInfo &TTI,
                        const lanewise::Target &Machine, bool Lists) {
  DominatorTree DT(F);
  LoopInfo Loops(DT);
  MapVector<const Loop *, Instructions> Bodies;
  UopTable Lowered;
  for (const BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (const Instruction &I : *Block) {
      Bodies[Loops.getLoopFor(Block)].push_back(&I);
      Lowered[&I] = lower(I, Machine, TTI);
    }
  for (const auto &[L, Body] : Bodies) {
    Uops Total;
    if (L)
      Total = LoopLimits::of(*L, Body, Lowered, Trace(), Machine).Spills;
    json::Array Blocks;
    for (const Instruction *I : Body) {
      Total.add(Lowered.at(I));
      if (I->isTerminator())
        Blocks.push_back(json::fixUTF8(I->getParent()->getName()));
    }
    json::Object Fields{{"function", json::fixUTF8(F.getName())},
                        {"blocks", std::move(Blocks)},
                        {"depth", L ? L->getLoopDepth() : 0},
                        {"innermost", L && L->isInnermost()},
                        {"shape", shapeOf(Body)},
                        {"uops", Total[Limit::Issue]}};
    if (Lists)
      Fields["listing"] = listingOf(Body, Lowered);
    outs() << json::Value(std::move(Fields)) << '\n';
  }
}

int main(int Count, char **Arguments) {
  if (Count < 2) {
    errs() << "usage: count_uops FILE [FUNCTION]\n";
    return 1;
  }
  InitializeAllTargets();
  InitializeAllTargetMCs();
  LLVMContext Context;
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(Arguments[1], Problem, Context);
  if (!M) {
    Problem.print(Arguments[0], errs());
    return 1;
  }
  std::string Why;
  const llvm::Target *Arch =
      TargetRegistry::lookupTarget(forTarget(tripleOf(*M)), Why);
  if (!Arch) {
    errs() << Why << '\n';
    return 1;
  }
  std::unique_ptr<TargetMachine> BackEnd(Arch->createTargetMachine(
      forTarget(tripleOf(*M)), "", "", {}, std::nullopt));
  for (Function &F : *M) {
    if (F.isDeclaration() || (Count > 2 && F.getName() != Arguments[2]))
      continue;
    TargetTransformInfo TTI = BackEnd->getTargetTransformInfo(F);
    if (std::optional<lanewise::Target> Machine = lanewise::Target::of(F, TTI))
      printBodies(F, TTI, *Machine, /*Lists=*/Count > 2);
  }
}
