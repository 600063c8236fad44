// With VBMI, LLVM 22 never finishes compiling an operation on a constant and a
// splat of one of 64 bytes: two of its rewrites keep undoing each other.
#pragma once

#include "llvm/IR/Function.h"

namespace lanewise {

/// Hides from the back end that such a vector is a splat.
void fenceByteSplats(llvm::Function &F);

} // namespace lanewise
