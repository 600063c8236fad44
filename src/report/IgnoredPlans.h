// Remarks on the entries of a plan file that a build could not follow.
#pragma once

#include "contest/Contest.h"
#include "feedback/PlanFile.h"

namespace lanewise {

void remarkOnIgnoredPlans(llvm::Function &F, const Outcome &Done,
                          const PlanFile &Plans);

} // namespace lanewise
