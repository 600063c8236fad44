// AArch64's back end makes a long chain of sums of distances into a tree. For
// two lanes of 32 bits, LLVM 22 then writes an instruction that lacks an
// operand.
#pragma once

#include "llvm/IR/Function.h"

namespace lanewise {

/// Hides from such sums in \p F that their terms are distances.
void fenceShortDistances(llvm::Function &F);

} // namespace lanewise
