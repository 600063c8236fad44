// A report of "lanewise explain" as SARIF 2.1.0, for editors and code review.
#pragma once

#include "report/ExplainReport.h"

namespace lanewise {

/// A loop with advice is a warning, and the others are notes. Regions without a
/// line, or inside a library, are left out.
llvm::json::Value toSarif(const ExplainReport &Report);

} // namespace lanewise
