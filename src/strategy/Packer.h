// Merges nodes that do the same thing to neighbouring data into one node.
#pragma once

#include "plan/Plan.h"
#include <map>

namespace lanewise {

class Packer {
public:
  enum class Into : uint8_t {
    /// The copies become consecutive iterations.
    Iterations,
    /// The copies become the members of one iteration.
    Members,
    /// The same, for whole records, whose fields may also change places.
    Records,
  };

  Packer(const Analyses &A, Plan &P, Into Goal) : A(A), P(P), Goal(Goal) {}

  /// The node that stands for all of \p Copies, if they are isomorphic.
  std::optional<NodeId> pack(llvm::ArrayRef<NodeId> Copies);

private:
  std::optional<NodeId> packDistinct(llvm::ArrayRef<NodeId> Copies);
  std::optional<NodeId> packFields(llvm::ArrayRef<NodeId> Copies);
  std::optional<NodeId> packSigns(llvm::ArrayRef<NodeId> Copies);
  std::optional<NodeId> packSumsAndDifferences(llvm::ArrayRef<NodeId> Copies);
  NodeId tuple(llvm::ArrayRef<NodeId> Members);
  bool packForm(llvm::ArrayRef<NodeId> Copies, Node &Packed) const;
  bool packAccess(llvm::ArrayRef<NodeId> Copies, Node &Packed) const;
  bool packInputs(llvm::ArrayRef<NodeId> Copies, Node &Packed);
  bool areAlike(NodeId First, NodeId Second, unsigned Depth) const;

  const Analyses &A;
  Plan &P;
  Into Goal;
  std::map<llvm::SmallVector<NodeId, 8>, std::optional<NodeId>> Known;
};

/// Where in memory a node gets its data. Sorting by it lines up the copies in
/// an unrolled body, whatever order their statements came in.
class Footprints {
public:
  /// Pairs of a stream and an offset in it, in order.
  using Key = llvm::SmallVector<std::pair<unsigned, int64_t>, 2>;

  Footprints(const Analyses &A, const Plan &P);

  Key of(NodeId Id) const;
  /// The stream's step, or 0 if that is not a constant.
  int64_t step(unsigned Stream) const { return Steps[Stream]; }

private:
  const Plan &P;
  llvm::DenseMap<NodeId, std::pair<unsigned, int64_t>> Places;
  llvm::SmallVector<int64_t> Steps;
};

} // namespace lanewise
