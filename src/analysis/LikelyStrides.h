// The values that are likely for an invariant which keeps a loop's accesses
// from being neighbours. The loop's addresses are the evidence:
//
//   chroma[x >> s]                    s says whether a plane is subsampled
//   p[0], p[1], p[2], with p += n     n is the size of a pixel
//   p[i], with i += 1 + twice         a stride that has few values is often 1
#pragma once

#include "analysis/Cases.h"

namespace lanewise {

llvm::SmallVector<Case, 0> likelyStrides(const Analyses &A,
                                         const llvm::Loop &L);

/// The strides of \p L that may well be a few elements, and not a row's.
llvm::SmallVector<llvm::Value *, 2> pixelSizesIn(const Analyses &A,
                                                 const llvm::Loop &L);

} // namespace lanewise
