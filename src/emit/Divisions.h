// Few machines divide integers in vectors, but all divide floats. Where the
// dividend fits the fraction with two bits to spare, rounding cannot carry the
// quotient across an integer, in any rounding mode.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// Rewrites those of \p F that the back end would do lane by lane. Every phi
/// must be complete, since it goes by the known bits.
void divideAsFloats(llvm::Function &F, const Target &Machine);

/// The BinaryFraction of two scalars.
llvm::Value *emitFraction(Builder &B, llvm::Value *X, llvm::Value *Y);

} // namespace lanewise
