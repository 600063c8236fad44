// Decides how each value that crosses iterations can be kept in lanes.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// Gives each of the plan's carries its role, and adds one for each other value
/// that is needed after the loop. Refuses a value that is truly serial.
llvm::Error classifyCarries(Plan &P);

} // namespace lanewise
