// On AArch64, memory tagging can be turned on at run time, and then guards each
// 16 bytes as others guard a page. A load that reads ahead is safe there only
// in aligned vectors of no more than that.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

constexpr int64_t PageBytes = 4096, GranuleBytes = 16;

/// The one load of \p P that must keep within granules, or NoNode.
inline NodeId granuleLoad(const Analyses &A, const Plan &P) {
  if (A.Machine.suffers(Fault::MemoryTags) && P.Turns.HasDataExits)
    for (NodeId Id : P.liveNodes())
      if (P[Id].readsAhead())
        return Id;
  return NoNode;
}

} // namespace lanewise
