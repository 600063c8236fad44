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

/// For each node, a gate that may skip it, or one without a mask. No lane of
/// the node is used while the gate is shut.
llvm::SmallVector<Gate, 0> findGates(const Plan &P, const Target &Machine);

/// Whether skipping \p Nodes is worth a branch.
bool areWorthSkipping(const Plan &P, llvm::ArrayRef<NodeId> Nodes,
                      const Target &Machine);

} // namespace lanewise
