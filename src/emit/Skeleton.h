// The control flow around a plan's bodies.
//
//   set-up --guards fail--------------------------------+
//     |  \--count < lanes--> size classes ---+          |
//   unrolled loop                            |          v
//     |                                      |     scalar copy
//   single-vector loop                       |       ^     |
//     |                                      v       |     |
//   tail ---------------------------------> results -+--> exit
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
