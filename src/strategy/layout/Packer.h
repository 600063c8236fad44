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
    /// The same, also for carried values. What does not match is gathered.
    Tuples,
    /// The same, but a pack ends where its members start to share their work,
    /// and the caller goes on from those ends.
    Passes,
  };

  Packer(const Analyses &A, Plan &P, Into Goal);

  /// The node that stands for all of \p Copies, if they are isomorphic.
  std::optional<NodeId> pack(llvm::ArrayRef<NodeId> Copies);
  /// Packs each of \p Runs, \p Length stores at a time.
  void packStores(llvm::ArrayRef<llvm::SmallVector<NodeId, 8>> Runs,
                  size_t Length);
  /// Gives each pack of carried values one carry, in place of theirs.
  void packCarries();
  /// Whether it has stopped looking. In a deep graph, such as a hash's rounds,
  /// every choice of operands leads to more packs.
  bool hasGivenUp() const { return TriesLeft == 0; }

  struct Pack {
    llvm::SmallVector<NodeId, 8> Scalars;
    NodeId Id;
  };
  /// The tuples so far whose members are computed together.
  llvm::ArrayRef<Pack> made() const { return Made; }
  /// For Passes, those whose members are still scalars.
  llvm::ArrayRef<Pack> ends() const { return Ends; }
  /// The first of those that were made with \p Scalar.
  std::optional<MemberOf> homeOf(NodeId Scalar) const;

private:
  size_t planesOf(llvm::ArrayRef<llvm::SmallVector<NodeId, 8>> Runs) const;
  void packPlanes(llvm::ArrayRef<llvm::SmallVector<NodeId, 8>> Planes,
                  size_t Length);
  // PackTuples.cpp
  std::optional<NodeId> packCarried(llvm::ArrayRef<NodeId> Copies);
  std::optional<NodeId> packTerms(llvm::ArrayRef<NodeId> Copies);
  NodeId gather(llvm::ArrayRef<NodeId> Copies);
  std::optional<NodeId> packDistinct(llvm::ArrayRef<NodeId> Copies);
  std::optional<NodeId> packFields(llvm::ArrayRef<NodeId> Copies);
  std::optional<NodeId> packPickedRow(llvm::ArrayRef<NodeId> Copies);
  std::optional<NodeId> packSigns(llvm::ArrayRef<NodeId> Copies);
  std::optional<NodeId> packSumsAndDifferences(llvm::ArrayRef<NodeId> Copies);
  NodeId tuple(llvm::ArrayRef<NodeId> Members);
  bool packForm(llvm::ArrayRef<NodeId> Copies, Node &Packed) const;
  bool packAccess(llvm::ArrayRef<NodeId> Copies, Node &Packed) const;
  bool packInputs(llvm::ArrayRef<NodeId> Copies, Node &Packed);
  double likeness(NodeId First, NodeId Second, unsigned Depth = 3) const;
  bool fitsBetterSwapped(llvm::ArrayRef<NodeId> Model,
                         llvm::ArrayRef<NodeId> Operands) const;
  bool sharesWork(llvm::ArrayRef<NodeId> Copies) const;
  bool makesTuples() const { return Goal >= Into::Tuples; }
  Layout layout() const {
    return makesTuples() ? Layout::InOrder : Layout::ByUser;
  }
  bool mayMixSigns() const {
    return Goal == Into::Records || Goal == Into::Tuples;
  }

  const Analyses &A;
  Plan &P;
  Into Goal;
  std::map<llvm::SmallVector<NodeId, 8>, std::optional<NodeId>> Known;
  llvm::SmallVector<Pack, 0> Made, Ends;
  llvm::DenseMap<NodeId, MemberOf> Homes;
  size_t CarriesDone = 0;
  size_t TriesLeft;
  /// Of the plan as it was before packing; only for tuples.
  llvm::SmallVector<llvm::SmallVector<NodeId, 2>, 0> Users;
  llvm::SmallVector<llvm::SmallVector<NodeId, 8>> LoadRuns;
};

bool isCommutative(const Node &N);
/// Whether any of \p Nodes needs \p Id, within one iteration.
bool isComputedFrom(const Plan &P, llvm::ArrayRef<NodeId> Nodes, NodeId Id);
/// Roughly, the instructions of an iteration.
size_t weightOf(const Plan &P);
/// Makes \p P a plan of tuples. False if \p Packs has none to speak of.
bool finishTuples(Plan &P, const Packer &Packs);

/// Where in memory a node gets its data. Sorting by it lines up the copies in
/// an unrolled body, whatever order their statements came in.
class Footprints {
public:
  /// Pairs of a stream and an offset in it, in order.
  using Key = llvm::SmallVector<std::pair<unsigned, int64_t>, 2>;

  Footprints(const Analyses &A, const Plan &P);

  /// Takes each row that the iterations pick for a stream too.
  void addPickedRows();

  Key of(NodeId Id) const;
  /// The stream's step, or 0 if that is not a constant.
  int64_t step(unsigned Stream) const { return Steps[Stream]; }

private:
  const Plan &P;
  llvm::DenseMap<NodeId, std::pair<unsigned, int64_t>> Places;
  llvm::SmallVector<int64_t> Steps;
};

} // namespace lanewise
