// What can be proved about masks, as functions of the comparisons in them.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

bool areEqualMasks(const Plan &P, NodeId First, NodeId Second);
/// Whether \p Outer has every lane that \p Inner has.
bool isSubmask(const Plan &P, NodeId Inner, NodeId Outer);
/// Whether every lane is in one of \p Masks, where NoNode has them all.
bool coverAllLanes(const Plan &P, llvm::ArrayRef<NodeId> Masks);

} // namespace lanewise
