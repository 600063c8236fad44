// state->level = f(state->level, in[i]);
//
// LLVM must reload such a variable, since another store might reach it. With a
// guard that none does, it is carried in a register and stored at the end.
#pragma once

#include "analysis/LoopFacts.h"
#include "plan/Plan.h"

namespace lanewise {

/// Makes a carry of each fixed address that the loop both loads and stores.
void carryStoredState(const Analyses &A, const LoopFacts &Facts, Plan &P);

} // namespace lanewise
