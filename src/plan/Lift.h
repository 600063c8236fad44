// Builds a region's first plan. Branches become masks and selects, a small
// inner loop is unrolled, and exits whose iteration is known disappear into
// the count.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

llvm::Expected<Plan> lift(const Analyses &A, const Region &R);

/// A memset or memcpy is a loop over bytes that stays a call when it is long.
Plan liftMemoryCall(const Analyses &A, const Region &R);

} // namespace lanewise
