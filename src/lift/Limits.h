// How far a freshly lifted plan holds.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// Gives \p P its count, and the conditions that make \p Assumed true.
void stateLimits(const Analyses &A, const LoopFacts &Facts,
                 const Assumptions &Assumed, Plan &P);

/// Refuses a plan that has a garbage collector's pointers in a vector, where
/// the collector could not find them.
llvm::Error checkManagedPointers(const Plan &P, const llvm::DataLayout &DL);

} // namespace lanewise
