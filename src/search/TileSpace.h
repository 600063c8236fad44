// The register tiles that are worth pricing for a nest's plan.
#pragma once

#include "plan/Plan.h"
#include "plan/Shape.h"
#include "search/Options.h"

namespace lanewise {

/// Shapes of \p Lanes lanes without a tail, the likeliest first. They are the
/// largest whose accumulators fit in the registers, or all of those for random
/// plans. \p Unroll is 0 unless it was asked for.
llvm::SmallVector<Shape, 0> tilesFor(const Analyses &A, const Plan &P,
                                     unsigned Lanes, unsigned Unroll,
                                     const Options &Opts);

} // namespace lanewise
