// A function parsed from IR, with all that the engine needs to look at it.
#pragma once

#include "analysis/Region.h"
#include "compat/Triples.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

namespace lanewise {

/// The function @f of \p Text, for a CPU of \p Arch. It has no alias analysis, so
/// any two accesses may overlap.
struct TestFunction {
  TestFunction(llvm::StringRef Text, llvm::StringRef Cpu,
               llvm::StringRef Arch = "x86_64")
      : BackEnd(backEndFor(Cpu, Arch)), F(parse(Text, Cpu)),
        TTI(BackEnd->getTargetTransformInfo(F)), Machine(*Target::of(F, TTI)) {}

  Region onlyLoop() const { return Region::of(**LI.begin()); }

  llvm::LLVMContext Context;
  std::unique_ptr<llvm::TargetMachine> BackEnd;
  std::unique_ptr<llvm::Module> M;
  llvm::Function &F;
  llvm::TargetTransformInfo TTI;
  Target Machine;
  llvm::DominatorTree DT{F};
  llvm::LoopInfo LI{DT};
  llvm::AssumptionCache AC{F};
  llvm::TargetLibraryInfoImpl Library{tripleOf(*M)};
  llvm::TargetLibraryInfo TLI{Library};
  llvm::ScalarEvolution SE{F, TLI, AC, DT, LI};
  llvm::AAResults AA{TLI};
  PointerIntrinsics Identities;
  Analyses A{F, LI, DT, SE, AA, AC, TLI, Identities, Machine};

private:
  static llvm::TargetMachine *backEndFor(llvm::StringRef Cpu,
                                         llvm::StringRef ArchName) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    llvm::Triple Arch(ArchName + "-unknown-linux-gnu");
    std::string Ignored;
    return llvm::TargetRegistry::lookupTarget(forTarget(Arch), Ignored)
        ->createTargetMachine(forTarget(Arch), Cpu, "", {}, std::nullopt);
  }

  llvm::Function &parse(llvm::StringRef Text, llvm::StringRef Cpu) {
    llvm::SMDiagnostic Problem;
    M = llvm::parseAssemblyString(Text, Problem, Context);
    if (!M)
      llvm::reportFatalUsageError(Problem.getMessage() + " in\n" + Text);
    M->setTargetTriple(forTarget(BackEnd->getTargetTriple()));
    M->setDataLayout(BackEnd->createDataLayout());
    llvm::Function &Parsed = *M->getFunction("f");
    Parsed.addFnAttr("target-cpu", Cpu);
    return Parsed;
  }
};

} // namespace lanewise
