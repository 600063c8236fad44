// Sorts values into rows that could be packed, by the shape of what they are
// computed from.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

class LikeRows {
public:
  using Row = llvm::SmallVector<NodeId, 8>;

  LikeRows(const Analyses &A, const Plan &P, size_t Length)
      : A(A), P(P), Length(Length) {}

  /// Takes from \p Left as many rows as it has.
  llvm::SmallVector<Row> takeRows(llvm::SmallVectorImpl<NodeId> &Left);

private:
  llvm::hash_code shapeOf(NodeId Id, unsigned Depth);

  const Analyses &A;
  const Plan &P;
  size_t Length;
  llvm::DenseMap<std::pair<NodeId, unsigned>, llvm::hash_code> Shapes;
};

} // namespace lanewise
