// What one vector of a plan takes at the least, from its nodes alone.
//
// It counts the same resources as the price of emitted code, at a hundredth of
// the time. A kind of node that it does not know is free, and so are chains,
// spills and memory, so it errs towards having a candidate emitted.
#pragma once

#include "cost/Uops.h"
#include "plan/Plan.h"

namespace lanewise {

struct Bound {
  double Cycles = 0;
  /// Instructions.
  double Size = 0;
};

/// For the nodes \p Live of \p P, each run once. If \p IsTail, the accesses
/// leave out the lanes past the count.
Bound boundOf(const Plan &P, llvm::ArrayRef<NodeId> Live, unsigned Lanes,
              const Target &Machine, bool IsTail = false);

} // namespace lanewise
