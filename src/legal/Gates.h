// if (load[i] > limit) out[i] = sqrt(x[i]) / y[i];
//
// Scalar code spends a cycle on an element that does not take the branch, so
// vectors must not spend more. Costly work that only some lanes need goes
// behind a gate, which is a test of whether any does.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// Open if some lane of Mask is Wanted.
struct Gate {
  NodeId Mask = NoNode;
  bool Wanted = true;

  bool operator==(const Gate &) const = default;
};

struct Gating {
  /// For each node, the gates that are open whenever one of its lanes is used.
  llvm::SmallVector<llvm::SmallVector<Gate, 4>, 0> Over;
  /// The one of those that is to skip it, or one without a mask.
  llvm::SmallVector<Gate, 0> Chosen;

  static Gating of(const Plan &P, const Target &Machine);
};

/// Whether skipping \p Nodes is worth a branch.
bool areWorthSkipping(const Plan &P, llvm::ArrayRef<NodeId> Nodes,
                      const Target &Machine);

} // namespace lanewise
