// With AVX-512, LLVM 22 fuses a truncation into the masked store that follows.
// If the mask then proves to have a single lane, it stores that lane at its old
// width, over the bytes beyond.
#pragma once

#include "llvm/IR/Function.h"

namespace lanewise {

/// Hides from the back end where the masked stores of \p F get their values.
void fenceNarrowingStores(llvm::Function &F);

/// The x86 back end makes a masked store of "a[i] = test ? x : a[i]". That does
/// not forward, and on some CPUs takes twelve times as long.
void fenceBlendedStores(llvm::Function &F);

} // namespace lanewise
