// Which functions get plans at all, and for which machine.
#pragma once

#include "search/Options.h"
#include "target/Target.h"
#include "llvm/IR/PassManager.h"

namespace lanewise {

/// Nothing, for a function that is left to LLVM whatever its loops.
std::optional<Target> targetOf(llvm::Function &F,
                               llvm::FunctionAnalysisManager &FAM,
                               const Options &Opts);

/// Why the options or the attributes of \p F rule all plans out, if they do.
llvm::Error checkFunction(const llvm::Function &F, bool HasTarget,
                          const Options &Opts);

} // namespace lanewise
