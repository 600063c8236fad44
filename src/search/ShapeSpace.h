// The shapes that a plan may take, within what the user asked for.
#pragma once

#include "analysis/Hints.h"
#include "analysis/Surroundings.h"
#include "plan/Plan.h"
#include "plan/Shape.h"
#include "search/Options.h"

namespace lanewise {

/// With the likeliest tail first, for each width. Legality is not checked.
/// If \p Unpruned, also the widths, tails and extras that are unlikely to pay.
llvm::SmallVector<Shape, 0> shapesFor(const Analyses &A, const Plan &P,
                                      const Surroundings &Use,
                                      const Hints &Asked, const Options &Opts,
                                      bool Unpruned = false);

} // namespace lanewise
