// What can be proved about masks, as functions of the comparisons in them.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

bool areEqualMasks(const Plan &P, NodeId First, NodeId Second);
/// Whether \p Outer has every lane that \p Inner has.
bool isSubmask(const Plan &P, NodeId Inner, NodeId Outer);

} // namespace lanewise
