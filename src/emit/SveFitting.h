// LLVM lowers some operations on vectors of a fixed length to SVE only in
// certain forms, and otherwise goes lane by lane, through the stack, or
// crashes.
#pragma once

#include "target/Target.h"

namespace lanewise {

/// Gives those forms to the masked accesses, the shuffles of two registers, the
/// masks taken as bits and the zero extensions in \p F.
void fitToSve(llvm::Function &F, const Target &Machine);

} // namespace lanewise
