// for (x : in) { if (size == capacity) grow(); data[size++] = x; }
//
// The call may change anything, and may throw, so no plan can hold it. The
// iterations between two calls are made a loop of their own:
//
//   for (;;) {
//     for (x : rest) { if (size == capacity) goto full; data[size++] = x; }
//     break;
//   full:
//     grow(); data[size++] = x;
//   }
//
// For that loop, the capacity is one more bound. Like a filter's, this rewrite
// is made in the IR, and the user's function gets it only if a plan wins.
#pragma once

#include "contest/Filters.h"

namespace lanewise {

/// Returns the loops that it did that to. Each is now the inner one.
llvm::SmallVector<llvm::Loop *> separateGrowth(const Analyses &A,
                                               LoopPredicate IsWanted);

} // namespace lanewise
