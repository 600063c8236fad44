// What every plan must satisfy, whichever strategies have shaped it.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// Fails with the first rule that \p P breaks.
llvm::Error verify(const Plan &P);

} // namespace lanewise
