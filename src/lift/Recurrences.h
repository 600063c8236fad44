// Values that depend on their own past.
#pragma once

#include "plan/Plan.h"
#include "llvm/ADT/BitVector.h"

namespace lanewise {

/// Marks each carry that depends on itself as Serial, for the strategies to
/// improve on, and adds a carry for each other value needed after the loop.
void findCycles(Plan &P);

/// The live nodes that depend on \p Phi, in this iteration or a later one.
llvm::BitVector dependentsOf(const Plan &P, NodeId Phi);

/// The nodes whose last values are results, or are stored after the loop.
llvm::SmallVector<NodeId> neededAfterwards(const Plan &P);

/// Whether \p Id is seen other than through the inputs of nodes and carries.
bool escapes(const Plan &P, NodeId Id);

/// A carry's update, taken apart as "Next = Phi Fold Term".
struct Accumulation {
  Folding Fold;
  NodeId Term = NoNode;
  /// If the flags forbid regrouping it, why.
  std::optional<Reason> Ordered;
  /// The nodes that the running value passes through.
  llvm::SmallVector<NodeId> Path;
};

/// Adds the nodes for the term to \p P.
std::optional<Accumulation> asAccumulation(Plan &P, const Carry &C);

} // namespace lanewise
