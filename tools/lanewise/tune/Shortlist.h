// Which plans of a loop are worth a build each.
#pragma once

#include "tune/HotLoop.h"

namespace lanewise {

/// The \p Most plans of \p Loop that look best, other than what it gets by
/// default or with \p Current. LLVM's own code is always among them, since the
/// model knows it least.
std::vector<std::string> shortlist(const HotLoop &Loop, const PlanFile &Current,
                                   size_t Most);

} // namespace lanewise
