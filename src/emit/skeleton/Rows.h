// The loops around the lanes' loop of a nest, in the order of legal/Tiling.h.
#pragma once

#include "emit/body/Lockstep.h"
#include "plan/Shape.h"

namespace lanewise {

/// With fewer iterations for its lanes, no short path takes a nest.
constexpr unsigned NarrowestTile = 4;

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
  return !P.Around.empty() && S.Rows > 1 && Repeatable && !P.isRagged();
}

/// Some iterations of the nest's top loop, and at least one.
struct RowRange {
  llvm::Value *Begin, *End;
};

/// \p Lanes emits the lanes' loop, for a count of iterations.
void emitRows(RowJob Job, RowRange Top,
              llvm::function_ref<void(const TilePlace &, llvm::Value *)> Lanes);

} // namespace lanewise
