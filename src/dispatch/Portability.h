// Whether code would do the same in another function, with other registers, and
// what such a copy needs.
#pragma once

#include "target/Target.h"
#include "llvm/Analysis/LoopInfo.h"

namespace lanewise {

struct Level;

bool mayOutline(const llvm::Loop &L);
bool mayCopyWhole(const llvm::Function &F);

/// Prepares code of \p From that is now in \p Copy for any higher level.
void dressCopy(llvm::Function &Copy, const llvm::Function &From,
               const Target &Baseline);
/// Names \p Copy after \p From, and gives it the features of \p Higher.
void raiseCopy(llvm::Function &Copy, const llvm::Function &From,
               const Level &Higher);

/// Keeps plans off \p L and the loops in it.
void leaveToStock(llvm::Loop &L);

} // namespace lanewise
