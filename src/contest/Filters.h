// for x in input.iter().filter(wanted) { out[k] = x; k += 1; }
//
// This is one loop with two back edges, which arrives as a search for the next
// element inside a loop over those found. SCEV cannot count such a nest, so
// this rewrite is made in the IR and not in a plan. It changes
// only where the back edges meet, and may move the first element in front.
#pragma once

#include "analysis/Analyses.h"

namespace lanewise {

using LoopPredicate = llvm::function_ref<bool(const llvm::Loop &)>;

/// Makes one loop of each such nest that \p IsWanted.
void rejoinFilters(const Analyses &A, LoopPredicate IsWanted);

/// The part of that for loops that search after each use, and not before it.
void rejoinFilterViews(const Analyses &A, LoopPredicate IsWanted);

} // namespace lanewise
