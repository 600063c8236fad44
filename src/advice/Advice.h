// Finds what a user could change to make a loop faster. Nothing is advised
// until the loop has been planned again with that change, and has gained.
#pragma once

#include "contest/Contest.h"

namespace lanewise {

/// Completes the decisions on the loops of \p F, and leaves \p F as it is.
void advise(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
            const Options &Opts, llvm::FunctionPassManager &StockPasses,
            llvm::MutableArrayRef<Decision> Decisions);

} // namespace lanewise
