// LLVM's default pipeline, with Lanewise in it.
#pragma once

#include "Parse.h"
#include "search/Options.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace lanewise {

llvm::Error optimize(TargetedModule &Unit, llvm::OptimizationLevel Level,
                     Options Opts, llvm::raw_ostream &Report = llvm::outs());

} // namespace lanewise
