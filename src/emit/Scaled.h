// High products and halved sums, by the target's instruction or without one.
#pragma once

#include "emit/Lanes.h"
#include "plan/FixedPoint.h"

namespace lanewise {

llvm::Value *emitScaled(Builder &B, const Scaled &What, llvm::Value *X,
                        llvm::Value *Y, const Target &Machine);

} // namespace lanewise
