// Gives a whole function copies for higher levels. It then only jumps to one,
// with no frame and no call, so even the shortest counts lose nothing.
//
//   f: if (n < 8) goto f.baseline;
//      if (rank >= 4) goto f.x86_64_v4;
//      if (rank >= 3) goto f.x86_64_v3;
//      goto f.baseline;
//
// All three go to the module's end, and are then vectorized as any function is.
#pragma once

#include "contest/Sites.h"
#include "dispatch/Copies.h"

namespace lanewise {

/// Leaves the analyses of the function stale.
void cloneForLevels(const Sites &All, llvm::ArrayRef<Copies> Wanted,
                    bool IsBeforeLto);

} // namespace lanewise
