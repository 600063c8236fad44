// Values that have several members for each iteration. They have no fixed
// layout: their user says which (iteration, member) it wants in which lane.
#pragma once

#include "emit/body/Body.h"

namespace lanewise {

/// The lanes of one register, as equal runs that are consecutive in memory.
struct LaneMap {
  struct Run {
    unsigned Iteration;
    unsigned Member;
  };
  llvm::SmallVector<Run, 4> Runs;
  unsigned RunLength;

  unsigned lanes() const { return Runs.size() * RunLength; }
  /// A run may go on into the following iterations.
  Run at(unsigned Lane, unsigned Members) const {
    Run Start = Runs[Lane / RunLength];
    unsigned Member = Start.Member + (Lane % RunLength);
    return {Start.Iteration + (Member / Members), Member % Members};
  }
};

class PackedCode {
public:
  explicit PackedCode(Body &Owner) : Owner(Owner), P(Owner.P), B(Owner.B) {}

  /// The vectors that a packed store writes, each with its address.
  llvm::SmallVector<std::pair<llvm::Value *, llvm::Value *>>
  storeRecords(NodeId Store);
  /// A RowFold, with a lane for each iteration.
  llvm::Value *foldRows(const Node &Fold);
  llvm::Value *packBits(const Node &Bits);

private:
  llvm::Value *valueOf(NodeId Id, const LaneMap &Map, unsigned Members);
  llvm::Value *addressOf(const Node &Access, LaneMap::Run Place);
  llvm::Value *foldAlong(const Node &Fold, llvm::ArrayRef<unsigned> Rows,
                         unsigned Width);
  llvm::Value *foldTree(const Node &Fold, unsigned FirstRow, unsigned Rows,
                        unsigned Width);

  Body &Owner;
  const Plan &P;
  Builder &B;
  /// Under the lane map that is being evaluated.
  llvm::DenseMap<NodeId, llvm::Value *> Known;
};

} // namespace lanewise
