// Small arrays that live and die within one iteration of a loop. They hold
// nothing that another iteration or the code after the loop could see, so a
// plan keeps their elements as values.
#pragma once

#include "analysis/Analyses.h"

namespace lanewise {

/// For each pointer into such an array, the array.
using LocalArrays =
    llvm::SmallDenseMap<const llvm::Value *, llvm::AllocaInst *>;

LocalArrays findLocalArrays(const Analyses &A, const llvm::Loop &L);

} // namespace lanewise
