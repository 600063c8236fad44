// SSE2 extends the upper half of a signed vector by unpacking it into a
// register whose contents do not matter. The back end picks one that holds the
// previous vector's result, and so chains the whole loop.
#pragma once

#include "llvm/IR/Function.h"

namespace lanewise {

/// Unpacks such vectors with themselves.
void spellOutSignExtensions(llvm::Function &F);

} // namespace lanewise
