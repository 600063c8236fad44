// The model gives all loops of a nest the same count, an odd stride and data
// that fits a cache. These are the other shapes, at which a tile is known to
// lose.
#pragma once

#include "emit/arm/Setup.h"
#include "plan/CountRange.h"
#include "plan/Shape.h"

namespace lanewise {

/// Leaves them to LLVM's code, and any nest with less work than \p Least
/// iterations of each loop.
void declinePoorShapes(Setup &Once, const Plan &P, const Shape &S,
                       const CountRange &Taken);

/// Declines where a single loop stores so many short rows to one set of the
/// cache that they evict each other before they are written.
void declineCrowdedRows(Setup &Once, const Plan &P);

/// At most how often the deepest loop of \p N iterates in all. It may wrap.
llvm::Value *deepestIterations(Setup &Once, const Nest &N);

} // namespace lanewise
