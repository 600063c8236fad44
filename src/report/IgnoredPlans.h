// Remarks on the entries of a plan file that a build could not follow.
#pragma once

#include "decide/Contest.h"

namespace lanewise {

void remarkOnIgnoredPlans(llvm::Function &F, const Contest &Done,
                          const PlanFile &Plans);

} // namespace lanewise
