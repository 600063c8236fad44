// The addresses of accesses that have no form.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// The node that the address \p Id is a constant away from, and that constant.
std::pair<NodeId, int64_t> baseOf(const Plan &P, NodeId Id);

/// The loads without a form, in runs of neighbours.
llvm::SmallVector<llvm::SmallVector<NodeId, 8>> pickedRuns(const Plan &P);

struct Subscript {
  NodeId Index;
  /// What one more of Index adds to the address.
  int64_t Bytes;
};

/// The index of \p Access, if all else in its address is uniform.
std::optional<Subscript> soleSubscript(const Plan &P, NodeId Access);

} // namespace lanewise
