// The strategies for values that depend on their own past. Each takes a carry
// that is still Serial, and gives it a better role if it can.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// Tries those that need no bet on the data, on every such carry.
void breakCycles(const Analyses &A, Plan &P);

/// Computes a phase that wraps by a mask, and the position that it spills into,
/// from the iteration's number.
std::optional<Plan> closePhases(const Analyses &A, const Plan &P);

/// Puts a system of linear recurrences on integers in closed form.
std::optional<Plan> closeLinearRecurrences(const Analyses &A, const Plan &P);

/// Makes a scan of each Serial carry whose steps can be composed.
std::optional<Plan> composeScans(const Analyses &A, const Plan &Before);

/// Whether \p P has calls that may set errno to different values.
bool hasOrderedCalls(const Plan &P);

/// Leaves those, and what is still Serial, to scalar instructions inside the
/// vector loop. Refuses unless much of the body is outside the cycles.
llvm::Error splitOffSerialPart(Plan &P);

/// Bets that what is still Serial is the best so far, and seldom changes.
std::optional<Plan> holdRecords(const Analyses &A, Plan P);

/// A sum, product, minimum and so on that nothing reads until the end.
bool makeReduction(Plan &P, unsigned Index);

/// A chain of fmin or fmax calls under strict floats, in a loop that can be run
/// again.
bool makeStrictExtremum(Plan &P, unsigned Index);

/// A sum and so on, where each partial result is read.
bool makeScan(Plan &P, unsigned Index);

/// The best or the last of some candidates, with whatever goes with it.
/// \p MayReplay if the whole loop can be run again.
bool makeSelection(const Analyses &A, Plan &P, unsigned Index, bool MayReplay);

/// Rewrites "*best" or "a[best]" as a value that is carried beside "best".
void carryReloadedKeys(const Analyses &A, Plan &P);

/// A position in an array that moves on in some iterations only.
bool makeCursor(const Analyses &A, Plan &P, unsigned Index);

} // namespace lanewise
