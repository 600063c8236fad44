// What changed in the loops between two finished builds. docs/diff.md says how
// they are matched and priced.
#pragma once

#include "compare/SourceLoops.h"
#include "report/DiffReport.h"

namespace lanewise {

/// A loop is slower or faster if its cycles differ by over \p ThresholdPercent.
std::vector<FunctionChange> compareLoops(llvm::ArrayRef<SourceLoop> Old,
                                         llvm::ArrayRef<SourceLoop> New,
                                         bool SameSource,
                                         double ThresholdPercent);

} // namespace lanewise
