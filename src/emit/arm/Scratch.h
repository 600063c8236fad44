// The memory that an arm needs on the stack.
#pragma once

#include "llvm/IR/Instructions.h"

namespace lanewise {

/// Whether \p F calls functions that return, other than our markers.
bool makesCalls(const llvm::Function &F);

/// Moves \p Scratch from an arm to \p Into, which is to hold that arm's code.
/// It has one lifetime.start, which comes before all its uses.
///
/// In the frame, it shares its place with that of other arms. But a frame is
/// held across calls, and so by every level of a recursion. A function that may
/// recur gets a large one only for the time of its use.
void moveScratch(llvm::AllocaInst &Scratch, llvm::Function &Into);

} // namespace lanewise
