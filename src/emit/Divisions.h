// Few machines divide integers in vectors, but all divide floats. Where the
// dividend fits the fraction with two bits to spare, rounding cannot carry the
// quotient across an integer, in any rounding mode.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// The vector division or remainder \p Opcode by way of floats, or null if the
/// back end does better.
llvm::Value *divideAsFloats(Builder &B, unsigned Opcode, llvm::Value *Dividend,
                            llvm::Value *Divisor, const Target &Machine);

} // namespace lanewise
