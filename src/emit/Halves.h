// From AVX2 on, extending a register and truncating it again both move lanes
// between blocks, which is slow. But where the results are only truncated, the
// order of the wide lanes is free. So they are computed as two halves, each of
// which stays in its blocks.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// Which narrow lanes are in the first of two wide halves.
enum class Split : uint8_t {
  Even,
  /// The low half of each block, as x86 unpacks and packs them.
  Low,
};

/// The lanes of \p Halves in their true order.
llvm::Value *joinHalves(Builder &B, std::array<llvm::Value *, 2> Halves,
                        Split How);
/// The lanes of \p First and \p Second that go in one half, side by side.
llvm::Value *zipHalf(Builder &B, llvm::Value *First, llvm::Value *Second,
                     bool IsHigh);

/// Rewrites each such computation in \p F, and leaves the old one unused.
void computeInHalves(llvm::Function &F, const Target &Machine);

} // namespace lanewise
