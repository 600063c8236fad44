// The small counts that the inner loops of a nest are likely to have, where
// only the running program knows. The nest's addresses are the evidence:
//
//   x[f * n + c] *= gain[c]           n is a number of channels
//   pixel[y * stride + x], x < n      n is the width of a block
//   in[i + k] * tap[k], k < n         n is a number of taps
#pragma once

#include "analysis/Cases.h"

namespace lanewise {

/// Each gives every inner loop of \p Nest a constant count.
llvm::SmallVector<Case, 0> likelySmallCounts(const Analyses &A,
                                             const llvm::Loop &Nest);

} // namespace lanewise
