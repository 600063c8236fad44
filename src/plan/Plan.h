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
// and the emitter picks which (iteration, member) goes in which lane.
#pragma once

#include "analysis/LoopFacts.h"
#include "analysis/Region.h"
#include "llvm/Analysis/IVDescriptors.h"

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
  /// The first operand, to an address given as for Load.
  Store,
  /// The pointer intrinsic Source, called once a vector with the address Form.
  Identity,
  /// An operand for each member.
  Tuple,
  /// The members of the operand, combined by Fold into one value.
  RowFold,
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

struct Node {
  Op Kind = Op::Input;
  /// The type of one lane; for a store, of what it stores.
  llvm::Type *Ty = nullptr;
  llvm::SmallVector<NodeId, 3> Operands;
  /// The lanes in which it runs, for a node that may not run in the others.
  NodeId Mask = NoNode;
  unsigned Members = 1;
  /// Whether it has one value for the whole loop.
  bool Uniform = false;
  llvm::Value *Source = nullptr;

  Operation What;
  Folding Fold;
  Affine Form;

  // Loads and stores.
  llvm::Align Alignment;
  /// One for each member, or for each copy that was re-rolled into this.
  llvm::SmallVector<Origin, 1> Origins;
  /// The Identity that the address must be derived from.
  NodeId Via = NoNode;
  std::optional<unsigned> Group;

  bool isAccess() const { return Kind == Op::Load || Kind == Op::Store; }
  bool is(unsigned Opcode) const {
    return Kind == Op::Compute && What.Opcode == Opcode;
  }
  /// The operands, the mask and Via.
  llvm::SmallVector<NodeId, 4> inputs() const;
};

/// A value that passes from one iteration to the next, or out of the last.
struct Carry {
  enum class Role : uint8_t {
    /// Each lane sees Next of the lane before it.
    Previous,
    /// Each lane keeps a partial result, and Fold combines them at the end.
    Reduction,
  };
  Role Kind = Role::Previous;
  Folding Fold;
  /// Without these two, it only keeps the last value of Next.
  NodeId Phi = NoNode;
  NodeId Initial = NoNode;
  NodeId Next = NoNode;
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
};

/// Left Holds Right, tested once in front of the loop.
struct Condition {
  llvm::CmpInst::Predicate Holds;
  const llvm::SCEV *Left;
  const llvm::SCEV *Right;
};

enum class RowMethod : uint8_t { Tree, Horizontal };

struct Plan {
  const Region *Where = nullptr;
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
  llvm::SmallVector<Result, 2> Results;

  const llvm::SCEV *Count = nullptr;
  /// Whether the scalar loop goes on after Count iterations, to take the exit.
  bool Resumes = false;
  /// If one of these fails, scalar code runs the whole region.
  llvm::SmallVector<Condition, 1> Conditions;

  /// How many of the plan's iterations make one of the source's.
  unsigned Rolled = 1;
  RowMethod Rows = RowMethod::Tree;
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
  /// Makes everything that used \p Old use \p New.
  void replace(NodeId Old, NodeId New);

  /// The nodes that some effect, carry or result needs, in order of their ids.
  llvm::SmallVector<NodeId> liveNodes() const;
  /// For each node, the live nodes that have it as an input.
  llvm::SmallVector<llvm::SmallVector<NodeId, 2>, 0> users() const;
  const Carry *carryOf(NodeId Phi) const;
  const llvm::APInt *constantOf(NodeId Id) const;
  int64_t bytesOf(NodeId Id) const;
  /// Whether consecutive iterations access neighbours, in either direction.
  bool isContiguous(NodeId Access) const;
  /// Whether the address of an indexed access is computed from \p Id.
  bool isIndex(NodeId Id) const;

  void print(llvm::raw_ostream &OS) const;
};

} // namespace lanewise
