// A plan that is behind on short counts can leave those to other code.
#pragma once

#include "cost/Estimate.h"

namespace lanewise {

struct BreakEven {
  /// The least count that the plan takes; 0 if it takes all.
  uint64_t Count = 0;
  /// Of the two together, with the test.
  Estimate Cost;
};

/// The count from which \p Ours stays ahead of \p Theirs, even on data whose
/// branches can be predicted.
BreakEven findBreakEven(const Estimate &Ours, const Estimate &Theirs,
                        const Surroundings &Use, const Profile &Cpu);

} // namespace lanewise
