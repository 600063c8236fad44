// How many iterations are sure to pass one exit of a loop.
//
// A lower bound is enough: the scalar loop takes over where the vector code
// stops, and it is the one that leaves. So a bounds check costs nothing in the
// vector body, and still fails at the same iteration with the same memory.
#pragma once

#include "analysis/Evolution.h"

namespace lanewise {

/// The count, in the index type, or null if the exit depends on data.
const llvm::SCEV *iterationsPastExit(const Analyses &A, const llvm::Loop &L,
                                     const Evolution &Values,
                                     llvm::BasicBlock *Exiting,
                                     Assumptions &Assumed);

/// The exact number of iterations of a loop whose latch is its only exit, in
/// the index type, or null.
const llvm::SCEV *exactIterations(const Analyses &A, const llvm::Loop &L,
                                  const Evolution &Values);

} // namespace lanewise
