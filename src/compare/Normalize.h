// Puts the loops of any compiler into the form that the cost model can follow.
#pragma once

#include "llvm/Analysis/LoopInfo.h"

namespace lanewise {

/// Gives the loops preheaders, single latches and plain counters. Without debug
/// information, an unnamed header is named by its number in the IR's text.
void normalizeLoops(llvm::Function &F, llvm::DominatorTree &DT,
                    llvm::LoopInfo &Loops);

} // namespace lanewise
