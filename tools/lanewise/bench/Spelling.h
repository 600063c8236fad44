// Writes types and names of debug information as C or C++.
#pragma once

#include "llvm/IR/DebugInfoMetadata.h"

namespace lanewise {

/// With the namespaces and classes around it.
std::string scopedName(const llvm::DIScope &Named);

/// A declaration of \p Name as a \p Ty, or just the type if \p Name is empty.
std::string declaration(const llvm::DIType *Ty, const std::string &Name,
                        bool IsCxx);

/// \p Ty, or the nearest type that it stands for and that can be assigned to.
const llvm::DIType *assignable(const llvm::DIType *Ty);

/// As a string literal.
std::string stringInC(llvm::StringRef Text);

} // namespace lanewise
