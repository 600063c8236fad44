// Calls on vectors: of a function's vector variants, of the platform's vector
// library, or of the function itself for each lane.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// The library call \p N, on \p Operands.
llvm::Value *callLibrary(Builder &B, const Node &N,
                         llvm::ArrayRef<llvm::Value *> Operands,
                         const Target &Machine);

/// An instruction does for sqrt and lrint only within their domains. This adds
/// the tests for that, and the calls for the rest.
void checkDomains(llvm::Function &F);

} // namespace lanewise
