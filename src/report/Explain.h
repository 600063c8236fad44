// The report of "lanewise explain". docs/explain.md has both formats.
#pragma once

#include "search/Decision.h"
#include "search/Options.h"

namespace lanewise {

void explain(llvm::ArrayRef<Decision> Decisions, ReportFormat Format,
             llvm::raw_ostream &Out);

} // namespace lanewise
