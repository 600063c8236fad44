// The remedies for a loop's calls.
#pragma once

#include "advice/Patient.h"

namespace lanewise {

/// Leaves the analyses stale.
Change inlineCalls(const Patient &P);
Change declareCallsPure(const Patient &P);
Change declareCallsRare(const Patient &P);
Change ignoreErrno(const Patient &P);
Change approximateCalls(const Patient &P);

} // namespace lanewise
