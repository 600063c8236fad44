// Sums of narrow values, each with a weight of its own.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// Some lanes whose total is that of \p Values times \p Weights, in the type of
/// those.
llvm::Value *sumWithWeights(Builder &B, llvm::Value *Values, bool IsSigned,
                            llvm::Value *Weights, const Target &Machine);

} // namespace lanewise
