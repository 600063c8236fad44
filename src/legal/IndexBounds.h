// src[position >> 16], or src[min(max(x, 0), width - 1)]
//
// An index that is not affine may still have bounds that can be computed in
// front of the loop. Its access can then be guarded like any other.
#pragma once

#include "plan/Streams.h"

namespace lanewise {

/// The bytes that \p S touches in all of \p P's iterations, as integers. That
/// rests on what this adds to \p Assumed.
std::optional<Interval> bytesTouched(const Analyses &A, const Plan &P,
                                     const Stream &S,
                                     llvm::SmallVectorImpl<Condition> &Assumed);

} // namespace lanewise
