// Gives the loops that gain enough from a higher level a copy for it, which is
// chosen at run time. To see what they gain, a contest is held at each level.
#pragma once

#include "contest/Contest.h"

namespace lanewise {

/// Notes the options' request in \p F, so that a linker that optimizes sees it.
void requestDispatch(llvm::Function &F, const Options &Opts);

/// As holdContest(), but \p F may first get copies of its loops. Sets
/// \p Changed if it does.
Outcome dispatchAndDecide(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                          const Options &Opts, bool Describe,
                          llvm::FunctionPassManager &StockPasses,
                          bool IsBeforeLto, bool &Changed);

} // namespace lanewise
