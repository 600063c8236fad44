// The values that a plan's integer nodes can take, in the lanes that scalar
// code computes. In the others they may be poison, which is in no range.
#pragma once

#include "plan/Plan.h"
#include "llvm/IR/ConstantRange.h"

namespace lanewise {

class Ranges {
public:
  /// \p FollowsCarries is only for a plan that never runs in strips: scalar
  /// code may leave values in a carry that the plan has bet against.
  explicit Ranges(const Plan &P, bool FollowsCarries = false)
      : P(P), FollowsCarries(FollowsCarries) {}

  llvm::ConstantRange of(NodeId Id);
  /// Before any question.
  void assume(NodeId Id, const llvm::ConstantRange &Range) {
    Known.insert_or_assign(Id, Range);
  }
  bool fitsSigned(NodeId Id, unsigned Bits) {
    return of(Id).getMinSignedBits() <= Bits;
  }
  bool fitsUnsigned(NodeId Id, unsigned Bits) {
    return of(Id).getActiveBits() <= Bits;
  }

private:
  llvm::ConstantRange derive(NodeId Id);

  const Plan &P;
  bool FollowsCarries;
  llvm::DenseMap<NodeId, llvm::ConstantRange> Known;
};

/// A node that equals \p Id unless that is poison, and is always in its range.
NodeId confineToRange(Plan &P, NodeId Id);

} // namespace lanewise
