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
#include "target/Levels.h"

namespace lanewise {

/// Whether \p L would do the same in another function, with other registers.
bool mayOutline(const llvm::Loop &L);

struct Copies {
  /// As in Sites.
  unsigned Loop;
  /// Rising.
  llvm::SmallVector<const Level *, 2> Levels;
  /// Shorter counts stay with the loop itself.
  uint64_t LeastCount = 0;
};

/// Leaves the analyses of the function stale.
void outline(const Sites &All, llvm::ArrayRef<Copies> Wanted);

} // namespace lanewise
