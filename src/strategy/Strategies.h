// The strategies, and the order in which they are composed.
//
// Each takes a plan and returns a rewritten one, or nothing if it does not
// apply. None decides what is profitable, and none checks memory dependences:
// that is done once, on whatever they produce.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// Every plan worth pricing for \p R, or why there is none.
llvm::Expected<llvm::SmallVector<Plan, 0>> proposePlans(const Analyses &A,
                                                        const Region &R);

/// A nest whose rows follow each other in memory, as one long loop.
std::optional<Plan> flattenNest(const Analyses &A, const Region &Nest);

/// Bets that each stride which is only known at run time is one element.
std::optional<Plan> assumeUnitStrides(const Analyses &A, Plan P);

/// Undoes unrolling by hand: N copies of a body become N times the iterations.
std::optional<Plan> reroll(const Analyses &A, const Plan &P);

/// Where each field of a record gets the same operations, works on the records
/// as they lie in memory.
std::optional<Plan> packRecords(const Analyses &A, Plan P);

/// Reduces each short row along the row, instead of transposing it.
std::optional<Plan> foldRows(const Analyses &A, Plan P);

/// Moves strided accesses as whole vectors, through a shuffle network.
std::optional<Plan> groupAccesses(const Analyses &A, Plan P);

/// Computes in the narrowest lanes that give the same bits.
std::optional<Plan> narrowLanes(Plan P);

} // namespace lanewise
