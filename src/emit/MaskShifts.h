// With AVX-512, LLVM 22 makes one kshiftr of a shuffle that moves a mask's
// lanes down and fills up with zeros. If the mask is part of a wider one, as a
// comparison of eight bytes is, it shifts in that one's lanes instead.
#pragma once

#include "llvm/IR/Function.h"

namespace lanewise {

/// Has an `and` clear the lanes that a shuffle of masks would set to zero.
void clearShiftedMasks(llvm::Function &F);

} // namespace lanewise
