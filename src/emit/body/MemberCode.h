// Values that have several members for each iteration. A lane map says which
// (iteration, member) goes in which lane. A value that is laid out in order is
// made once, under the map of the whole vector. Any other is made again for
// each map that its user asks for.
#pragma once

#include "emit/body/Body.h"

namespace lanewise {

/// The lanes of one value, as equal runs of members.
struct LaneMap {
  struct Place {
    unsigned Iteration;
    unsigned Member;
  };
  llvm::SmallVector<Place, 4> Runs;
  unsigned RunLength;
  /// Of an iteration. A run may go on into the following iterations.
  unsigned Members;

  static LaneMap inOrder(unsigned Iterations, unsigned Members) {
    return {{{0, 0}}, Iterations * Members, Members};
  }
  unsigned lanes() const { return Runs.size() * RunLength; }
  Place at(unsigned Lane) const {
    Place Start = Runs[Lane / RunLength];
    unsigned Member = Start.Member + (Lane % RunLength);
    return {Start.Iteration + (Member / Members), Member % Members};
  }
};

class MemberCode {
public:
  explicit MemberCode(Body &Owner)
      : Owner(Owner), P(Owner.P), B(Owner.B), Machine(Owner.E.A.Machine) {}

  /// Gives the body the vector of \p Id, which is laid out in order.
  void emit(NodeId Id);

  /// \p Id for each of \p Members, also if it has only one.
  llvm::Value *inOrder(NodeId Id, unsigned Members) {
    return evaluate(Id, LaneMap::inOrder(Owner.W.Lanes, Members));
  }

  struct Write {
    llvm::Value *V, *Address;
    /// May be null.
    llvm::Value *Mask;
  };
  llvm::SmallVector<Write> writesOf(NodeId Store);

  // RowFolds.cpp. These have a lane for each iteration.
  llvm::Value *foldRows(const Node &Fold);
  llvm::Value *packBits(const Node &Bits);

private:
  /// Lanes that are neighbours in memory.
  struct Piece {
    unsigned First, Length;
  };

  llvm::Value *valueOf(NodeId Id, const LaneMap &Map);
  /// The same, with what is known under another map forgotten.
  llvm::Value *evaluate(NodeId Id, const LaneMap &Map);
  llvm::Value *make(NodeId Id, const LaneMap &Map);
  llvm::SmallVector<Piece> piecesOf(NodeId Access, const LaneMap &Map,
                                    unsigned MostBits) const;
  /// Where \p Part is moved, and under which mask.
  Write reach(const Node &Access, const LaneMap &Map, Piece Part);
  llvm::SmallVector<llvm::Value *> loadPieces(NodeId Id, const LaneMap &Map,
                                              unsigned MostBits);

  // Relayouts.cpp
  bool needsNetwork(NodeId Relayout) const;
  void emitFamily(NodeId Relayout);
  llvm::Value *relay(NodeId Relayout, const LaneMap &Map);
  /// What each of \p Wanted has of \p Relayout, from one network.
  llvm::SmallVector<llvm::Value *>
  relayAll(llvm::ArrayRef<std::pair<NodeId, LaneMap>> Wanted,
           llvm::Type *Widened = nullptr);

  // RowFolds.cpp
  llvm::Value *sumGroups(const Node &Sums, const LaneMap &Map);
  llvm::Value *foldAlong(const Node &Fold, llvm::ArrayRef<unsigned> Rows,
                         unsigned Width);
  llvm::Value *foldTree(const Node &Fold, unsigned FirstRow, unsigned Rows,
                        unsigned Width);

  Body &Owner;
  const Plan &P;
  Builder &B;
  const Target &Machine;
  /// Under the lane map that is being evaluated.
  llvm::DenseMap<NodeId, llvm::Value *> Known;
};

} // namespace lanewise
