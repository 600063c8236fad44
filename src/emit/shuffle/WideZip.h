// out[2 * i] = (int16_t)left[i];  out[2 * i + 1] = (int16_t)right[i];
//
// Packing each conversion and then zipping the two moves every lane between
// blocks twice. But a pair is as wide as a float, so a shift and a blend put
// both where they belong.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// The lanes of \p Even and \p Odd in turn, or null if they are no such values.
llvm::Value *zipConversions(Builder &B, llvm::Value *Even, llvm::Value *Odd,
                            const Target &Machine);

} // namespace lanewise
