// The dependence test for two affine accesses to one array.
#pragma once

#include "analysis/NestDependences.h"

namespace lanewise {

/// Whether the two bases differ by a constant and a few of their steps.
bool areWholeStepsApart(const Analyses &A, const NestForm &X,
                        const NestForm &Y);

/// Whether they differ by what only the nest's sizes make up, as the two ends
/// of a row do.
bool areSizesApart(const Analyses &A, const Nest &N, const NestForm &X,
                   const NestForm &Y);

/// Where \p X and \p Y can meet, or nothing if they never do. The answer rests
/// on what this adds to \p Assumed, and on the bounds of Nest::reachOf().
std::optional<Conflict>
solveSubscripts(const Analyses &A, const Nest &N, const NestAccess &X,
                const NestAccess &Y, llvm::SmallVectorImpl<Condition> &Assumed);

} // namespace lanewise
