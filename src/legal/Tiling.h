// The order in which a nest's plan runs its iterations:
//
//   for each block of the first loop that was moved inside      (if blocked)
//     for each block of the lanes' loop                         (if blocked)
//       for the loops around, the last one Rows at a time
//         for the lanes' loop, Lanes * Unroll at a time
//           the inner loops, with all of that tile in step
#pragma once

#include "legal/Dependences.h"

namespace lanewise {

/// Whether neighbouring rows load some of the same data.
bool rowsShareLoads(const Analyses &A, const Plan &P);

/// Whether the access \p X takes the same step as \p Y, wherever that takes
/// one.
bool movesWith(const Plan &P, const Node &X, const Node &Y);

/// The sizes of the blocks, in iterations. Null or 0 for a loop that is whole.
struct Blocking {
  const llvm::SCEV *OfLanes = nullptr;
  unsigned OfInside = 0;

  static Blocking of(const Analyses &A, const Plan &P, const Shape &S);
  explicit operator bool() const { return OfLanes || OfInside; }
};

/// Whether the tiles of \p S keep every dependence of the nest in order.
llvm::Expected<Guards> guardsForTiles(const Analyses &A, const Plan &P,
                                      const Shape &S);

/// Whether \p Order keeps the accesses of one iteration that may meet in order.
llvm::Error checkStages(const Plan &P, const Schedule &Order);

} // namespace lanewise
