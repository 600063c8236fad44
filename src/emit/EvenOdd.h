// From AVX2 on, extending a register and truncating it again both move lanes
// between blocks, which is slow. But where the results are only truncated, the
// order of the wide lanes is free: the even lanes and the odd ones are each a
// mask or a shift away.
#pragma once

#include "target/Target.h"

namespace lanewise {

/// Rewrites each such computation in \p F, and leaves the old one unused.
void widenEvenAndOddLanes(llvm::Function &F, const Target &Machine);

} // namespace lanewise
