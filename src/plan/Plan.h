// A plan: what one iteration of a region computes, as a graph without control
// flow, and what must hold for iterations to run side by side.
//
// Life cycle:
//   1. lift() builds it from IR, which it does not change.
//   2. Strategies copy it and rewrite the copy.
//   3. schedule() orders it, and findGuards() proves that order legal.
//   4. The emitter instantiates it, at as many widths as the Shape needs.
//
// A plan does not fix its width. A value has Members lanes for each iteration,
// and its Layout says which (iteration, member) goes in which lane.
#pragma once

#include "analysis/NestDependences.h"
#include "analysis/Refusal.h"
#include "analysis/Region.h"
#include "plan/Carry.h"

namespace lanewise {

/// Accesses that tile one strided record, and move as whole vectors.
struct Group {
  /// One for each element of the record, in address order; NoNode for a gap.
  llvm::SmallVector<NodeId, 8> Members;
};

/// A phi outside the vector code that takes a node's value in the last
/// iteration: at the exit, or in the header of the scalar loop that resumes.
struct Result {
  llvm::PHINode *Phi;
  NodeId Value;
};

/// A load that is made once, in front of the loop.
struct EarlyLoad {
  NodeId Load;
  /// If this is zero, scalar code leaves before it. May be null.
  const llvm::SCEV *Reached;
  /// Whether a carry starts from it, and takes the place of a store to it.
  bool IsCarried = false;
  /// As in FixedLoad.
  bool AwaitsScalarCode = false;
  /// For a counter that is kept in memory, what each iteration adds to it.
  const llvm::SCEV *Step = nullptr;
};

struct NestSlice;

/// A nest, and the dependences between its accesses.
struct NestFacts {
  Nest Loops;
  NestDependences Memory;
  /// Set if the other two are cut down to one part of the nest.
  std::shared_ptr<const NestSlice> Slice;

  const NestFacts &whole() const;
  bool omits(const llvm::Instruction *I) const;
};

/// A loop inside the one whose iterations are the lanes. All the lanes, and all
/// the unrolled copies, go through it in step.
struct InnerLoop {
  /// Its transposed accesses cover this many iterations.
  struct InBatches {
    unsigned Length;
  };
  /// Its own iterations are the lanes of its nodes. Each lane of the plan then
  /// has a register of partial results.
  struct InLanes {
    unsigned Lanes;
    /// Whether its last vector is masked, and does not overlap.
    bool MasksTail = false;
  };

  /// Which of the nest's loops it is.
  unsigned Level;
  unsigned FirstStage;
  unsigned LastStage = 0;
  /// The lanes that run it, and those that go on to another iteration.
  NodeId Entered = NoNode;
  NodeId Continues = NoNode;
  /// Their Phi is Looping, and their role Serial unless it is InLanes.
  llvm::SmallVector<Carry, 2> Carries;
  /// By default, one iteration follows the other.
  std::variant<std::monostate, InBatches, InLanes> Pace;

  bool hasLanes() const { return std::holds_alternative<InLanes>(Pace); }
  unsigned lanes() const {
    return hasLanes() ? std::get<InLanes>(Pace).Lanes : 1;
  }
  unsigned batch() const {
    const auto *Batches = std::get_if<InBatches>(&Pace);
    return Batches ? Batches->Length : 1;
  }
  bool holds(const Node &N) const {
    return FirstStage <= N.Stage && N.Stage <= LastStage;
  }
};

/// The lanes run only the iterations of the inner loop that all of them have,
/// and store nothing. Scalar code runs each row, with that loop's phis in
/// Results.
struct ScalarEnds {};
/// Each row runs the inner loop Lag iterations behind the row before. The forms
/// count that loop's iterations from Lag times the row.
struct Wavefront {
  int64_t Lag;
};
struct OtherParts;

/// How vector code and a scalar copy take turns, in a plan that needs them to.
struct TurnTaking {
  /// Whether some of the stops really leave the loop.
  bool HasDataExits = false;
  /// As in LoopFacts: scalar code may make calls that the plan does not show.
  bool HasDetours = false;
  bool DetoursWrite = false;
  /// Whether the plan is right only after PeeledIterations.
  bool Peels = false;
  /// Whether a bet may be lost halfway, and not only at an end of the loop.
  bool MayEndHalfway = false;
  /// Whether a guard that fails for one strip may pass for a later one.
  bool GuardsEachStrip = false;
  /// Carried nodes that must have these values where a strip starts.
  llvm::SmallVector<std::pair<NodeId, Affine>, 0> Expected;
  /// If some forms are piecewise, the iterations from a strip's first for which
  /// they hold, and the selects that they start from.
  const llvm::SCEV *Piece = nullptr;
  llvm::SmallVector<Choice, 0> Choices;
};

struct Plan {
  const Region *Where = nullptr;
  /// Where it leaves to, if not the region's only exit.
  llvm::BasicBlock *Exit = nullptr;
  /// The strategies that shaped it.
  llvm::SmallVector<llvm::StringRef, 2> Words;

  llvm::SmallVector<Node, 0> Nodes;
  /// The stores and pointer intrinsics of an iteration.
  llvm::SmallVector<NodeId> Effects;
  /// Stores that the next iteration overwrites: only the last is made. One with
  /// a mask stores a carry, and is made only if that has changed.
  llvm::SmallVector<NodeId, 1> FinalStores;
  llvm::SmallVector<EarlyLoad, 2> EarlyLoads;
  llvm::SmallVector<Carry, 2> Carries;
  llvm::SmallVector<Group, 1> Groups;
  llvm::SmallVector<Selection, 1> Selections;
  llvm::SmallVector<Result, 2> Results;
  /// The node for each phi of the header.
  llvm::SmallVector<Result, 2> Phis;
  /// Masks of the lanes that vector code cannot run, because they leave the
  /// loop or fail a proof. A vector that has one is replayed by scalar code.
  llvm::SmallVector<NodeId, 1> Stops;
  /// For a node, accesses that must be made before it.
  llvm::SmallVector<std::pair<NodeId, NodeId>, 0> WaitsFor;

  /// The iterations that the plan can run, and those that the source has, if
  /// that is known.
  const llvm::SCEV *Count = nullptr;
  const llvm::SCEV *SourceCount = nullptr;
  /// Whether the scalar loop goes on after Count iterations, to take the exit.
  bool Resumes = false;
  /// If not, Count is only a bound that is far away.
  bool IsCounted = true;
  /// If set, the loop runs in strips of at most this many iterations, and
  /// scalar code may take over and hand back in between.
  std::optional<unsigned> Strip;
  TurnTaking Turns;
  /// What keeps a part of the loop serial.
  std::optional<Refusal> Obstacle;
  /// If one of these fails, LLVM's code runs the whole region.
  llvm::SmallVector<Condition, 1> Conditions;
  /// Instructions after the region that may see other partial results than the
  /// source's, and so lose their flags.
  llvm::SmallVector<llvm::Instruction *, 0> Regrouped;

  /// Set if the plan keeps some of a nest's loops as loops.
  std::shared_ptr<const NestFacts> Nested;
  /// The nest's loop whose iterations are the lanes, and those around it,
  /// outermost first.
  unsigned LaneLevel = 0;
  llvm::SmallVector<unsigned, 2> Around;
  /// In preorder.
  llvm::SmallVector<InnerLoop, 0> Inner;
  /// How many of the nest's loops, from the top, may have changed places.
  unsigned Band = 0;
  /// How the nest runs, if not just as one tile after the other.
  std::variant<std::monostate, ScalarEnds, Wavefront,
               std::shared_ptr<const OtherParts>>
      Course;

  /// How many of the plan's iterations make one of the source's.
  unsigned Rolled = 1;
  /// A pragma vouches that no iteration depends on another through memory.
  bool Independent = false;

  const Node &operator[](NodeId Id) const { return Nodes[Id]; }
  Node &operator[](NodeId Id) { return Nodes[Id]; }

  NodeId add(Node N);
  NodeId input(llvm::Value *V);
  NodeId constant(llvm::Type *Ty, int64_t Value);
  NodeId compute(Operation What, llvm::Type *Ty,
                 llvm::ArrayRef<NodeId> Operands,
                 llvm::Value *Source = nullptr);
  NodeId select(NodeId Test, NodeId IfTrue, NodeId IfFalse);
  NodeId compare(llvm::CmpInst::Predicate Holds, NodeId Left, NodeId Right);
  NodeId negate(NodeId Test);
  /// The integer \p Id, cut or extended to \p To.
  NodeId resize(NodeId Id, llvm::Type *To, bool IsSigned, llvm::Value *Source);
  /// A Relayout with these members. Those with the same \p Sources, which
  /// default to the members' own, share one network of shuffles.
  NodeId relayout(llvm::ArrayRef<MemberOf> Members,
                  llvm::ArrayRef<NodeId> Sources = {});
  NodeId member(NodeId Pack, unsigned Index) {
    return relayout(MemberOf{Pack, Index});
  }
  NodeId tuple(llvm::ArrayRef<NodeId> Scalars);
  /// Where a member is computed, behind any Relayout of one member.
  MemberOf sourceOf(NodeId Relayout, unsigned Member) const;
  void addWord(llvm::StringRef Word);
  void runInStrips(unsigned Longest = 1U << 20) {
    Strip = std::min(Strip.value_or(Longest), Longest);
  }
  /// Makes everything that used \p Old use \p New.
  void replace(NodeId Old, NodeId New);

  /// The nodes that some effect, carry or result needs, in order of their ids.
  llvm::SmallVector<NodeId> liveNodes() const;
  /// For each node, the live nodes that have it as an input.
  llvm::SmallVector<llvm::SmallVector<NodeId, 2>, 0> users() const;
  /// The nodes that \p Roots are computed from, within one vector.
  llvm::SmallSetVector<NodeId, 16> coneOf(llvm::ArrayRef<NodeId> Roots) const;
  /// The carry with this Phi, or with this Next.
  const Carry *carryOf(NodeId Phi) const;
  const Carry *carryInto(NodeId Next) const;
  /// The carries, and those of the inner loops.
  llvm::SmallVector<Carry *> allCarries();
  llvm::SmallVector<const Carry *> allCarries() const;
  /// Whether some lanes may skip an inner loop, or leave it early.
  bool diverges() const {
    return llvm::any_of(Inner, [](const InnerLoop &L) {
      return L.Entered != NoNode || L.Continues != NoNode;
    });
  }
  /// Whether it computes on the members of one iteration, so that a vector need
  /// hold no more than that one.
  bool hasTuples() const;
  const Group &groupOf(const Node &N) const {
    return Groups[N.route<MemoryUse::InGroup>()->Index];
  }
  bool isBet() const {
    return llvm::any_of(Conditions, [](const Condition &C) { return C.IsBet; });
  }
  bool holdsRecords() const {
    return llvm::any_of(
        Carries, [](const Carry &C) { return C.Kind == Carry::Role::Held; });
  }
  bool isTriangle() const { return std::holds_alternative<ScalarEnds>(Course); }
  const Wavefront *wavefront() const { return std::get_if<Wavefront>(&Course); }
  const OtherParts *otherParts() const {
    const auto *Parts = std::get_if<std::shared_ptr<const OtherParts>>(&Course);
    return Parts ? Parts->get() : nullptr;
  }
  /// Whether each row has a count of its own. Count is then the largest.
  bool isRagged() const { return Nested && loopAt(LaneLevel).Growth; }
  bool hasInnerLanes() const {
    return llvm::any_of(Inner, [](const InnerLoop &L) { return L.hasLanes(); });
  }
  const NestLoop &loopAt(unsigned Level) const {
    return Nested->Loops.Loops[Level];
  }
  const llvm::APInt *constantOf(NodeId Id) const;
  /// The size of its lane: an i24 takes four. No access has such a type.
  int64_t bytesOf(NodeId Id) const;
  /// Whether consecutive iterations access neighbours, in either direction.
  bool isContiguous(NodeId Access) const;
  /// Whether, in each packed access that \p Root needs, a record is followed at
  /// once by the next iteration's.
  bool hasAdjacentRecords(NodeId Root) const;
  /// Whether an address or a serial node is computed from \p Id.
  bool isIndex(NodeId Id) const;

  void print(llvm::raw_ostream &OS) const;
};

} // namespace lanewise
