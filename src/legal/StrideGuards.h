// The rows p[-2*s] to p[3*s] are apart if s is large enough. That is one test
// on s, in place of one for each pair of rows.
#pragma once

#include "legal/Dependences.h"

namespace lanewise {

void mergeStrideGuards(const Analyses &A,
                       llvm::SmallVectorImpl<DistanceGuard> &Guards);

} // namespace lanewise
