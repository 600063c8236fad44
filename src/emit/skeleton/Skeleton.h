// From a plan and a shape to an arm.
#pragma once

#include "emit/arm/Arm.h"
#include "emit/body/Occupancy.h"
#include "legal/Dependences.h"
#include "plan/CountRange.h"

namespace lanewise {

/// Whether \p P can be emitted in the shape \p S, given that \p G passes.
bool fitsShape(const Analyses &A, const Plan &P, const Shape &S,
               const Guards &G);

/// Whether the counts of \p P can be tested before any work is done.
bool mayShareCounts(const Analyses &A, const Plan &P);

/// A plan with everything that has been settled about it.
struct Blueprint {
  const Plan &P;
  const Schedule &Order;
  Shape S;
  const Guards &G;
  bool CountBodies;
  CountRange Taken;
  /// If given, the code watches its lanes.
  std::optional<BreakEvenLanes> Even;
};

std::unique_ptr<Arm> emitPlan(const Analyses &A, const Blueprint &What);

/// The region as it stands.
std::unique_ptr<Arm> emitScalar(const Region &R);

} // namespace lanewise
