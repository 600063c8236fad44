// The subcommands. Each takes the arguments that follow its name.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace lanewise {

using Arguments = llvm::ArrayRef<const char *>;

/// To compile, these replace the process with the compiler.
llvm::Error runCC(Arguments Args);
llvm::Error runCXX(Arguments Args);
llvm::Error runFlang(Arguments Args);
llvm::Error runCargo(Arguments Args);
llvm::Error runRustc(Arguments Args);

llvm::Error runOpt(Arguments Args);
llvm::Error runExplain(Arguments Args);
llvm::Error runDiff(Arguments Args);
llvm::Error runHtml(Arguments Args);
llvm::Error runBench(Arguments Args);
llvm::Error runTune(Arguments Args);
llvm::Error runCalibrate(Arguments Args);

} // namespace lanewise
