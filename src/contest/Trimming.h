// Cuts a stand-in down to what bears on LLVM's code for the contested regions,
// so that LLVM's passes do not work on the rest of the function twice.
#pragma once

#include "llvm/IR/Dominators.h"

namespace lanewise {

/// Each of \p Entries leads to a region. What stays is the regions, the ways to
/// them, and what uses their values. \p Trial is no longer fit to run.
void trimAround(llvm::Function &Trial,
                llvm::ArrayRef<llvm::BasicBlockEdge> Entries);

} // namespace lanewise
