// The loops around the lanes' loop of a nest, in the order of legal/Tiling.h.
#pragma once

#include "emit/body/Lockstep.h"
#include "plan/Shape.h"

namespace lanewise {

struct RowJob {
  Emission &E;
  Builder &B;
  const Shape &S;
  /// As in Guards.
  bool Repeatable;
};

/// Whether the last rows run as a tile that repeats some, and not one by one.
/// The nest must then have a tile's worth.
inline bool overlapsRows(const Plan &P, const Shape &S, bool Repeatable) {
  return !P.Around.empty() && S.Rows > 1 && Repeatable;
}

/// \p Lanes emits the lanes' loop, for a count of iterations.
void emitRows(RowJob Job,
              llvm::function_ref<void(const TilePlace &, llvm::Value *)> Lanes);

} // namespace lanewise
