// A driver for the user to finish, for a function whose inputs bench cannot
// make. It includes the source, and so knows its types and static names.
#pragma once

#include "llvm/IR/Function.h"

namespace lanewise {

/// In the language of the file \p Include, which defines \p F.
std::string skeletonFor(const llvm::Function &F, llvm::StringRef Include,
                        bool IsCxx);

/// In C, for a function that is given as IR.
std::string skeletonForIR(const llvm::Function &F);

} // namespace lanewise
