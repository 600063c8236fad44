// A plan's accesses, sorted into sets whose addresses differ by constants.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// The bytes from Offset to Offset + Bytes of its stream, in one iteration.
struct StreamAccess {
  NodeId Id;
  int64_t Offset;
  int64_t Bytes;
  /// Which member of a pack it is.
  unsigned Member = 0;
};

struct Stream {
  /// Empty for an indexed access that could reach anywhere. One whose index has
  /// a known range stands still, and covers all of that range.
  Affine Form;
  /// By rising offset.
  llvm::SmallVector<StreamAccess> Accesses;
  /// A compress or expand, which may be anywhere up to where Form is.
  bool Lags = false;

  int64_t begin() const { return Accesses.front().Offset; }
  int64_t end() const;
};

llvm::SmallVector<Stream> streamsOf(const Analyses &A, const Plan &P,
                                    llvm::ArrayRef<NodeId> Accesses);

/// The live nodes of kind \p Kind that have an affine address and one member.
llvm::SmallVector<NodeId> affineAccesses(const Plan &P, Op Kind);

/// The streams of all those loads and stores.
llvm::SmallVector<Stream> affineStreams(const Analyses &A, const Plan &P);

/// The accesses of kind \p Kind, in runs of neighbours of one type. All of a
/// run have a mask, or none has.
llvm::SmallVector<llvm::SmallVector<NodeId, 8>>
adjacentRuns(const Analyses &A, const Plan &P, Op Kind, bool WithMasks = false);

/// The table that the indexed access \p Id stays in, if its index has a small
/// range. \p Bytes grows from the access's size to the table's.
Affine boundedTable(const Analyses &A, const Plan &P, NodeId Id,
                    int64_t &Bytes);
/// Whether all of that table exists, so that any index but poison is safe.
bool isInReadableTable(const Analyses &A, const Plan &P, NodeId Id);

/// The affine load that \p Id is computed from, with nothing else that varies.
std::optional<NodeId> loadBehind(const Plan &P, NodeId Id);

/// Whether \p Load may move down to \p Store, which then updates their element
/// and answers for what both may alias.
bool mayJoinStore(const Plan &P, NodeId Load, NodeId Store);

/// To - From, if that is a constant.
std::optional<int64_t> constantDistance(const Analyses &A,
                                        const llvm::SCEV *From,
                                        const llvm::SCEV *To);

/// Whether the \p Length elements from the affine access \p First on are so far
/// from the next iteration's that a register of memory would be mostly gaps.
bool liesFarApart(const Plan &P, NodeId First, size_t Length);

} // namespace lanewise
