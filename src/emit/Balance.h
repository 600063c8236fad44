// Where float additions and minima share pipes that multiplications do not, a
// loop of the former leaves half of the machine idle. x * 1 + y rounds exactly
// as x + y does, and runs on the other half.
#pragma once

#include "target/Target.h"

namespace lanewise {

/// Moves as many additions as evens out the pipes, in each innermost loop.
void balancePipes(llvm::Function &Code, const Target &Machine);

} // namespace lanewise
