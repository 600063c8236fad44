#pragma once

#include "cost/Trace.h"

namespace lanewise {

/// Gives each loop of \p C that has no branch weights those of its trips in a
/// scenario. With a profile, the back end would otherwise guess a few trips,
/// and take the hottest loop of a function that is seldom called for cold code.
void weighLoops(const Code &C, const Trace &T);

} // namespace lanewise
