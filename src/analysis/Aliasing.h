// Alias questions that span iterations.
#pragma once

#include "analysis/Analyses.h"

namespace lanewise {

/// Whether two loads or stores in \p L may touch the same byte, in the same
/// iteration or in different ones.
bool mayOverlap(const Analyses &A, const llvm::Loop &L,
                const llvm::Instruction *First,
                const llvm::Instruction *Second);

/// Whether a caller could pass the array of \p Load as that of \p Store too.
bool mayBeInPlace(const llvm::Instruction *Load,
                  const llvm::Instruction *Store);

} // namespace lanewise
