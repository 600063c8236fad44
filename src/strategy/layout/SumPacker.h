// cost += |d[0]| + |d[1]| + ... + |d[15]|
//
// The terms of a long sum are packed in rows of like ones, and the rows added
// lane by lane. A sum that a loop carries stays in lanes until the loop ends.
#pragma once

#include "strategy/layout/LikeRows.h"
#include "strategy/layout/Packer.h"

namespace lanewise {

class SumPacker {
public:
  /// Finds the sums. \p Packs must have made nothing yet.
  SumPacker(const Analyses &A, Plan &P, Packer &Packs, size_t Length);

  /// Packs each sum of at least \p LeastTerms that is not itself in a pack by
  /// now. Returns whether there was one.
  bool run(size_t LeastTerms);

private:
  NodeId sumOfRows(llvm::SmallVectorImpl<NodeId> &Terms, Folding Fold,
                   llvm::Value *Source);
  NodeId sumOfPairs(llvm::SmallVectorImpl<NodeId> &Terms, llvm::Value *Source);
  bool carryInLanes(NodeId Root, NodeId Phi, NodeId Lanes, Folding Fold);
  bool packSum(NodeId Root, size_t LeastTerms);

  Plan &P;
  Packer &Packs;
  size_t Length;
  LikeRows Sorter;
  llvm::SmallVector<llvm::SmallVector<NodeId, 2>, 0> UsersBefore;
  /// Those that are not packed yet.
  llvm::SmallVector<NodeId> Sums;
};

} // namespace lanewise
