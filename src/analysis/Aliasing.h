// Alias questions that span iterations.
#pragma once

#include "analysis/Analyses.h"

namespace lanewise {

/// Whether two loads or stores in \p L may touch the same byte, in the same
/// iteration or in different ones.
bool mayOverlap(const Analyses &A, const llvm::Loop &L,
                const llvm::Instruction *First,
                const llvm::Instruction *Second);

/// Whether \p Store could overwrite what \p Load has read, whatever their types
/// and "restrict" say: allocated storage takes the type of each store.
bool mayBeInPlace(const Analyses &A, const llvm::Instruction *Load,
                  const llvm::Instruction *Store);

} // namespace lanewise
