// A backward loop reverses each vector that it loads, and again before it
// stores. Nearly everything in between works as well on mirrored lanes.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// Whether more of the plan's contiguous accesses run backward than forward.
/// Its carried vectors and inductions are then kept mirrored.
bool runsBackward(const Plan &P);

/// Moves each reversal past its users, until it meets another and both vanish.
void sinkReversals(llvm::Function &F);

} // namespace lanewise
