// Gives a loop copies for higher levels, each in a function of its own.
//
//   if (rank >= 3 && n >= 24)
//     rank >= 4 ? f.x86_64_v4(a, n) : f.x86_64_v3(a, n);
//   else
//     for (i = 0; i < n; i++) ...
//
// The copies go to the module's end, and are then vectorized as any function
// is.
#pragma once

#include "contest/Sites.h"
#include "dispatch/Copies.h"

namespace lanewise {

/// Leaves the analyses of the function stale.
void outline(const Sites &All, llvm::ArrayRef<Copies> Wanted);

} // namespace lanewise
