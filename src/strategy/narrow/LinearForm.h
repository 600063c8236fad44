// 16 * a + m * (b - a) + 8   is   (16 - m) * a + m * b + 8
//
// A sum of integers as weighted values. It is exact, since both sides wrap.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

struct LinearForm {
  struct Term {
    NodeId Value, Weight;
  };
  /// A weight is uniform, or the other factor of a product.
  llvm::SmallVector<Term> Terms;
  /// Uniform.
  NodeId Offset;
  /// The nodes that it stands for.
  llvm::SmallVector<NodeId> Absorbed;

  /// It goes through the nodes under \p Root that have one of \p Users.
  static LinearForm of(Plan &P, NodeId Root,
                       llvm::ArrayRef<llvm::SmallVector<NodeId, 2>> Users);

  /// \p Start, plus all of it.
  NodeId addTo(Plan &P, NodeId Start) const;
};

/// These leave out what adds 0 or multiplies by 1.
NodeId sumOf(Plan &P, NodeId Left, NodeId Right);
NodeId productOf(Plan &P, NodeId Left, NodeId Right);

} // namespace lanewise
