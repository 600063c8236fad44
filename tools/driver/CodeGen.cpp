#include "CodeGen.h"
#include "compat/Triples.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"

using namespace llvm;

Error lanewise::generateCode(TargetedModule &Unit, CodeGenFileType Type,
                             raw_pwrite_stream &OS) {
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(tripleOf(*Unit.IR)));
  if (Unit.Machine->addPassesToEmitFile(Passes, OS, nullptr, Type))
    return createStringError("this target cannot write that kind of file");
  Passes.run(*Unit.IR);
  return Error::success();
}
