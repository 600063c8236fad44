// A second copy of a loop, for the case that a test picks.
#pragma once

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace lanewise {

/// Makes the preheader of \p L, which is in LCSSA form, go to a copy if
/// \p Test holds. Returns the copy's blocks, with a new preheader first. Only
/// the dominators of the exits are left stale.
llvm::SmallVector<llvm::BasicBlock *> copyLoop(llvm::Loop &L, llvm::Value *Test,
                                               llvm::ValueToValueMapTy &Copies,
                                               llvm::DominatorTree &DT,
                                               llvm::LoopInfo &Loops);

} // namespace lanewise
