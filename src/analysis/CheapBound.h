// A loop that ends after a few cycles feels the dozen instructions that its
// exact count may take. A part of that count mostly tells that it is short:
//
//   min(n, size) / 3 + 1 < 8   if   n < 21
#pragma once

#include "analysis/Region.h"

namespace lanewise {

struct CheapBound {
  const llvm::SCEV *Part;
  uint64_t Below;
};

/// A test under which \p Count is below \p Least, unless something wraps. It
/// needs no value of \p R. Nothing if the count itself is as cheap.
std::optional<CheapBound> cheapBound(const Analyses &A, const Region &R,
                                     const llvm::SCEV *Count, uint64_t Least);

} // namespace lanewise
