// From a plan and a shape to an arm.
#pragma once

#include "emit/Arm.h"
#include "plan/Dependences.h"

namespace lanewise {

/// Whether \p P can be emitted in the shape \p S, given that \p G passes.
bool fitsShape(const Analyses &A, const Plan &P, const Shape &S,
               const Guards &G);

std::unique_ptr<Arm> emitPlan(const Analyses &A, const Plan &P,
                              const Schedule &Order, const Shape &S,
                              const Guards &G, bool CountBodies);

/// The region as it stands.
std::unique_ptr<Arm> emitScalar(const Region &R);

} // namespace lanewise
