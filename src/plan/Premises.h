// Ranges that a plan takes its invariants to have, and tests once.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// The uniform integer \p Id, if it is plain arithmetic on inputs. Or null.
const llvm::SCEV *expressionOf(const Analyses &A, const Plan &P, NodeId Id);

/// Leaves the region to LLVM's code unless \p Low <= \p Value <= \p High.
void presume(const Analyses &A, Plan &P, const llvm::SCEV *Value, int64_t Low,
             int64_t High);

} // namespace lanewise
