// A build for "lanewise tune" holds no contest, and only counts.
#pragma once

#include "contest/Eligibility.h"

namespace lanewise {

/// Makes \p F count how its regions run.
void addProbes(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
               const Options &Opts);

} // namespace lanewise
