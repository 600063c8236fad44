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
#include "llvm/Analysis/IVDescriptors.h"
#include <variant>

namespace lanewise {

using NodeId = unsigned;
constexpr NodeId NoNode = ~0U;

enum class Op : uint8_t {
  /// Source, which is the same in every iteration.
  Input,
  /// Form, at the iteration's number.
  Induction,
  /// What the previous iteration left; see Carry.
  Carried,
  /// What, applied lane by lane.
  Compute,
  /// From the address Form, or without one from the last operand.
  Load,
  /// The first operand, to an address given as for Load. With What, each lane
  /// in turn updates the element there by that operand.
  Store,
  /// The pointer intrinsic Source, called once a vector with the address Form.
  Identity,
  /// Its Picks, from the members of all the operands. This is every change of
  /// layout: a tuple of scalars, one member, a swizzle, a transpose.
  Relayout,
  /// The members of the operand, combined into one value.
  RowFold,
  /// The running fold of the operand, up to and including this iteration.
  Scan,
  /// Whether the intrinsic in What overflows on the operands.
  Overflows,
  /// The members of the operand, which are flags, as the bits of an integer.
  RowBits,
  /// From a Table at the first operand, the one at the second.
  Lookup,
  /// What an inner loop's previous iteration left, or at first the operand.
  Looping,
  /// What the operand, which is Looping, has once its loop has ended.
  Final,
};

/// A lane-wise operation. It has no integer flags such as nsw: predication and
/// reordering can falsify them, and the back end gains little from them.
struct Operation {
  unsigned Opcode = 0;
  llvm::CmpInst::Predicate Predicate = llvm::CmpInst::BAD_ICMP_PREDICATE;
  llvm::Intrinsic::ID Intrinsic = llvm::Intrinsic::not_intrinsic;
  llvm::FastMathFlags Flags;

  bool isSameAs(const Operation &Other) const {
    return Opcode == Other.Opcode && Predicate == Other.Predicate &&
           Intrinsic == Other.Intrinsic;
  }
  bool isDivision() const { return llvm::Instruction::isIntDivRem(Opcode); }
  /// A call of a function that has vector variants.
  bool isLibraryCall() const {
    return Opcode == llvm::Instruction::Call && !Intrinsic;
  }
};

/// An associative and commutative way to combine values.
struct Folding {
  llvm::RecurKind Kind = llvm::RecurKind::None;
  llvm::FastMathFlags Flags;
};

/// One load or store of the source.
struct Origin {
  llvm::Instruction *Access;
  /// Its place in the order of one iteration.
  unsigned Position;
};

/// What a load or a store has, besides its address.
struct MemoryUse {
  /// It moves with the other members of this one of the plan's groups.
  struct InGroup {
    unsigned Index;
  };
  /// It is made for a batch of its inner loop's iterations at once.
  struct InBatch {};
  /// A compress or an expand.
  struct AtCursor {
    /// The Carried cursor, and the node that makes an address of it.
    NodeId Phi, Address;
    /// The addresses if the cursor moved on every iteration.
    Affine Reach;
  };

  llvm::Align Alignment;
  /// One for each member, or for each copy that was re-rolled into this.
  llvm::SmallVector<Origin, 1> Origins;
  /// An eager load of memory that is not known to exist. One with a mask is
  /// made only if that has a lane, and its operand, if it has one, has none.
  bool ReadsAhead = false;
  /// Whether an iteration that starts is sure to get to it.
  bool PrecedesStops = false;
  std::variant<std::monostate, InGroup, InBatch, AtCursor> Route;
};

/// For each member of a Relayout, which of its operands' members it is. Those
/// are numbered one operand after the other.
using Picks = llvm::SmallVector<unsigned, 0>;

struct RowFolding {
  Folding Fold;
  /// Whether the rows of a vector are folded together, in a tree.
  bool InTree = true;
};

/// A Scan goes on from this Carried node, by the fold of its carry.
struct Continued {
  NodeId Phi;
};

struct Table {
  unsigned Entries;
  /// From the first operand to the first entry, in bytes.
  int64_t Offset = 0;
  /// Whether some entries may not exist. They lie in a page that does.
  bool ReadsAhead = false;
  /// If a store may reach it, the load that it replaces, which keeps its
  /// guards.
  NodeId Guarded = NoNode;
};

/// Which (iteration, member) of a value is in which lane.
enum class Layout : uint8_t {
  /// The members of the first iteration, then those of the next.
  InOrder,
  /// Its user says, and it is computed a register at a time for that user.
  ByUser,
};

struct Node {
  Op Kind = Op::Input;
  /// The type of one lane; for a store, of what it stores.
  llvm::Type *Ty = nullptr;
  llvm::SmallVector<NodeId, 3> Operands;
  /// The lanes in which it runs, for a node that may not run in the others.
  NodeId Mask = NoNode;
  unsigned Members = 1;
  Layout Laid = Layout::InOrder;
  /// In a nest, how many times an inner loop has begun or ended before it. A
  /// node is never in an earlier stage than its inputs.
  unsigned Stage = 0;
  /// Whether it has one value for the whole loop.
  bool Uniform = false;
  /// Whether a Stop needs it, so that it also runs in iterations past the exit.
  bool Eager = false;
  /// Whether it is part of a cycle that is run one lane after the other.
  bool Serial = false;
  llvm::Value *Source = nullptr;

  Operation What;
  Affine Form;
  /// In a nest, what an iteration of each of its loops adds to Form. That is
  /// zero for the loop that the lanes run along.
  llvm::SmallVector<const llvm::SCEV *, 0> Steps;
  /// As in NestForm, the loop that picks the row which Form starts in.
  std::optional<unsigned> Picker;
  /// The Identity that Form must be derived from.
  NodeId Via = NoNode;
  /// What only its kind has.
  std::variant<std::monostate, MemoryUse, Picks, RowFolding, Continued, Table>
      Own;

  bool isAccess() const { return Kind == Op::Load || Kind == Op::Store; }
  bool isUpdate() const { return Kind == Op::Store && What.Opcode; }
  bool isIndexed() const {
    return isAccess() && !Form.Start && cursor() == NoNode;
  }
  bool standsStill() const {
    return Form.Step->isZero() && !Picker &&
           llvm::all_of(Steps, [](auto *S) { return S->isZero(); });
  }
  /// For a loop of the nest that the lanes do not run along.
  bool movesIn(unsigned Level) const {
    return Picker == Level || !Steps[Level]->isZero();
  }
  bool is(unsigned Opcode) const {
    return Kind == Op::Compute && What.Opcode == Opcode;
  }
  /// The operands, the mask and Via.
  llvm::SmallVector<NodeId, 4> inputs() const;

  MemoryUse &access() { return std::get<MemoryUse>(Own); }
  const MemoryUse &access() const { return std::get<MemoryUse>(Own); }
  const Picks &picks() const { return std::get<Picks>(Own); }

  // These can be asked of any node.
  llvm::ArrayRef<Origin> origins() const;
  bool readsAhead() const { return isAccess() && access().ReadsAhead; }
  bool precedesStops() const { return isAccess() && access().PrecedesStops; }
  template <typename Way> const Way *route() const {
    return isAccess() ? std::get_if<Way>(&access().Route) : nullptr;
  }
  bool isGrouped() const { return route<MemoryUse::InGroup>(); }
  bool isTransposed() const { return route<MemoryUse::InBatch>(); }
  /// The Carried node that a compress, an expand or a Scan moves on.
  NodeId cursor() const;
};

/// One member of a node.
struct MemberOf {
  NodeId Id;
  unsigned Index = 0;

  bool operator==(const MemberOf &) const = default;
};

/// Narrow terms that one instruction adds up in groups.
struct NarrowTerm {
  /// x86 has only the distance of bytes, the signed product of words, and
  /// either product of 32 bits.
  enum class Form : uint8_t {
    /// |First - Second|, of unsigned numbers.
    Distance,
    SignedProduct,
    UnsignedProduct,
    /// Of an unsigned First and a signed Second.
    MixedProduct,
  };
  NodeId First;
  NodeId Second;
  Form Kind;
};

/// A value that passes from one iteration to the next, or out of the last.
struct Carry {
  /// Of a Periodic carry that takes the place of a load.
  struct Lag {
    int Distance;
    /// Instead of Initial, that load's first Distance values start it.
    NodeId Seed;
    /// Whether Next needs Phi, so that a vector must be shorter than Distance.
    bool FeedsItself = false;
  };
  /// A Cursor moves on by Step in the lanes of Mask.
  struct Movement {
    NodeId Mask;
    int64_t Step;
    /// Uniform nodes that it must stay below.
    llvm::SmallVector<NodeId, 1> Bounds;
  };
  /// What a choice takes. For a Derived one, an induction, a load or an input.
  struct Candidate {
    NodeId Taken;
  };
  using NarrowTerms = llvm::SmallVector<NarrowTerm, 1>;
  /// A stop bounds each lane's part of this Reduction.
  struct OverflowCheck {
    bool IsSigned;
  };

  enum class Role : uint8_t {
    /// Each lane sees Next of the lane before it.
    Previous,
    /// Each lane keeps a partial result, and Fold combines them at the end.
    Reduction,
    /// A reduction in fewer, wider lanes, which take terms several at a time.
    NarrowSum,
    /// Each lane keeps its own choice; see Selection.
    Selected,
    /// A choice that is not kept, as it follows from the chosen iteration.
    Derived,
    /// Each lane sees Next of the lane distance() before it.
    Periodic,
    /// It moves on only in some lanes.
    Cursor,
    /// Only scalar code changes it; a lane that would is a stop.
    Held,
    /// It depends on itself in some other way, and goes lane by lane.
    Serial,
    /// The same, in a plan whose vectors hold one iteration.
    Recurrent,
  };
  Role Kind = Role::Previous;
  Folding Fold;
  /// Without these two, it only keeps the last value of Next.
  NodeId Phi = NoNode;
  NodeId Initial = NoNode;
  NodeId Next = NoNode;
  /// What only its role has.
  std::variant<std::monostate, Lag, Movement, Candidate, NarrowTerms,
               OverflowCheck>
      Own;

  /// Null unless it has that.
  template <typename Data> const Data *has() const {
    return std::get_if<Data>(&Own);
  }
  template <typename Data> Data &its() { return std::get<Data>(Own); }
  template <typename Data> const Data &its() const {
    return std::get<Data>(Own);
  }
  /// How many iterations back it looks.
  int distance() const { return has<Lag>() ? its<Lag>().Distance : 1; }
  bool feedsItself() const { return has<Lag>() && its<Lag>().FeedsItself; }
  /// Every node that its own data names.
  llvm::SmallVector<NodeId *, 2> ownNodes();
  /// What the vector code computes for it.
  llvm::SmallVector<NodeId, 2> inputs() const;
  /// Whether an iteration sees what the ones just before it did.
  bool looksBack() const {
    return Phi != NoNode &&
           llvm::is_contained({Role::Previous, Role::Periodic, Role::Cursor,
                               Role::Serial, Role::Recurrent},
                              Kind);
  }
};

/// Carries that all take a new value under one condition: an argmin with its
/// payload, or the last match. Two lanes' choices are compared by key, and then
/// by iteration, which gives the scalar answer on ties and on signed zeros.
struct Selection {
  /// Indices into the carries.
  llvm::SmallVector<unsigned, 4> Carries;
  /// The one that is 1 + the chosen iteration, or 0 for none.
  /// Without it, a tie between +0 and -0 makes scalar code run the loop again.
  std::optional<unsigned> When;
  std::optional<unsigned> Key;
  /// Holds of a key that beats another outright.
  llvm::CmpInst::Predicate Beats = llvm::CmpInst::BAD_ICMP_PREDICATE;
  bool LastWins = true;
};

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
  /// Stores to a fixed address: only the last iteration's is made.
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
