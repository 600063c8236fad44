// The back end moves a vector such as <12 x float> or <3 x i8> from one block
// to another as scalars. So it travels padded to a power of two.
#pragma once

#include "llvm/IR/BasicBlock.h"

namespace lanewise {

/// Pads the phis of \p Block, and the values that other blocks take from it.
void padOddVectors(llvm::BasicBlock &Block);

} // namespace lanewise
