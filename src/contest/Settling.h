// Moves out of the loop around an arm what is the same for all its trips. No
// pass that does that runs after us.
//
//   for (y ...)                       if (width < 16)
//     if (width < 16) LLVM's(y)  -->    for (y ...) LLVM's(y)
//     else ours(y)                    else
//                                       for (y ...) ours(y)
//
// Each version of the loop then has the registers to itself.
#pragma once

#include "contest/ParkedArm.h"

namespace lanewise {

/// Last, it pads the arms' odd vectors, since hoisting takes some across
/// blocks.
void settleArms(llvm::Function &F, llvm::ArrayRef<Spliced> Arms);

} // namespace lanewise
