// The text of "lanewise explain", for one file or for a profile.
#pragma once

#include "report/ExplainReport.h"

namespace lanewise {

/// \p WithPlans adds each region's candidates, and keeps apart the copies that
/// were decided otherwise.
void printInSourceOrder(ExplainReport Report, bool WithPlans,
                        llvm::raw_ostream &Out);

/// The first \p Top regions of a report that has been ranked by samples.
void printByTime(const ExplainReport &Report, size_t Top, bool WithPlans,
                 llvm::raw_ostream &Out);

/// As in "try (2.1x): add -fno-math-errno".
std::string adviceLine(const RegionReport &R, const AdviceReport &Own);

/// As in "12.5%".
std::string shareText(double Share);

} // namespace lanewise
