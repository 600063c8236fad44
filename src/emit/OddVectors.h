// The back end moves a vector such as <12 x float> from one block to another as
// twelve scalars, unless it fits one register. So it travels as <16 x float>.
#pragma once

#include "llvm/IR/BasicBlock.h"

namespace lanewise {

/// Pads the phis of \p Block, and the values that other blocks take from it.
void padOddVectors(llvm::BasicBlock &Block);

} // namespace lanewise
