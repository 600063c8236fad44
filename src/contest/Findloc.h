// Fortran's findloc is a call of flang's run-time library, which steps through
// the array's descriptor for each element. For one dimension and no mask, it is
// written out here as the search that it is. Even a scalar loop is many times
// faster than the call, so this holds no contest.
#pragma once

#include "llvm/IR/Function.h"

namespace lanewise {

/// Returns whether \p F has changed.
bool expandFindloc(llvm::Function &F);

} // namespace lanewise
