// Cycles, by what they were spent waiting for.
#pragma once

#include "compat/Containers.h"
#include "cost/Uops.h"
#include "llvm/ADT/STLExtras.h"

namespace lanewise {

/// No scheduler is perfect: work on the other pipes gets in the way a little,
/// and so does a loop's branch back.
constexpr double Interference = 0.25, BackEdgeCycles = 0.2;

struct Bill {
  std::array<double, static_cast<size_t>(Limit::Memory) + 1> Cycles{};

  double &operator[](Limit Cause) { return Cycles[static_cast<size_t>(Cause)]; }
  double total() const { return llvm::sum_of(Cycles); }
  Limit largest() const {
    return static_cast<Limit>(llvm::max_element(Cycles) - Cycles.begin());
  }

  /// How long \p Work keeps each resource busy.
  static Bill of(const Uops &Work, const Target &Machine);
};

} // namespace lanewise
