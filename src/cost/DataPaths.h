// The extremes of what the data can do to a trace: a branch that is never
// taken, and one that always is.
#pragma once

#include "cost/Trace.h"

namespace lanewise {

/// Whether \p Block is the first of some that are skipped where no lane needs
/// it.
bool isBehindGate(const llvm::BasicBlock *Block);

/// \p T, but with every trip of each innermost loop, and every gate, going the
/// way on which the blocks have the least \p Weight.
Trace alongLightestPaths(
    const Code &C, Trace T,
    llvm::function_ref<double(const llvm::BasicBlock *)> Weight);

} // namespace lanewise
