// Finds what a loop's accesses to fixed addresses amount to: invariants,
// counters and other variables that are kept in memory.
#pragma once

#include "analysis/LoopFacts.h"

namespace lanewise {

/// Adds those to \p Facts, and if it \p CountsExits, the count that they give.
void walkFirstIteration(const Analyses &A, const llvm::Loop &L,
                        LoopFacts &Facts, bool CountsExits);

} // namespace lanewise
