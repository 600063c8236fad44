// Which loops, and which of their plans, are worth a build each.
#pragma once

#include "RegionsRun.h"

namespace lanewise {

/// The \p Most regions that ran the most instructions, and the loops around
/// them.
RunCounts busiest(const RunCounts &All, size_t Most);

/// The regions that have a choice, by the model's cycles: hottest first.
std::vector<size_t> hottestFirst(const RegionsRun &Ran);

/// The \p Most plans of \p R that look best, other than those \p Excluded.
/// LLVM's own code is always among them, since the model knows it least.
std::vector<std::string> shortlist(const SurveyedRegion &R,
                                   llvm::ArrayRef<std::string> Excluded,
                                   size_t Most);

} // namespace lanewise
