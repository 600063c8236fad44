// One value or effect of a plan's iteration.
#pragma once

#include "analysis/Evolution.h"
#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/IR/ConstantRange.h"
#include <variant>

namespace lanewise {

struct MathFunction;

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
  /// The terms that its NarrowTerm::Form makes of the two operands' members,
  /// added up in groups of neighbours. It has the same total in fewer members.
  GroupSums,
  /// The running fold of the operand, up to and including this iteration. A
  /// second operand is first applied to the running value: see Continued.
  Scan,
  /// Whether the intrinsic in What overflows on the operands.
  Overflows,
  /// The members of the operand, which are flags, as the bits of an integer.
  RowBits,
  /// The iteration's own bit of the operand, which is a Repeating load.
  Bit,
  /// From a Table at the first operand, the one at the second. The first may
  /// also be the table itself, as a constant vector.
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
  /// Set if the call goes to the platform's vector library.
  const MathFunction *Routine = nullptr;

  bool isSameAs(const Operation &Other) const {
    return Opcode == Other.Opcode && Predicate == Other.Predicate &&
           Intrinsic == Other.Intrinsic && Routine == Other.Routine;
  }
  bool isDivision() const { return llvm::Instruction::isIntDivRem(Opcode); }
  /// A call of a function that has vector variants, or is the math library's.
  bool isLibraryCall() const {
    return Opcode == llvm::Instruction::Call && !Intrinsic;
  }
};

/// An associative and commutative way to combine values.
struct Folding {
  llvm::RecurKind Kind = llvm::RecurKind::None;
  llvm::FastMathFlags Flags;
};

/// Narrow terms that one instruction adds up in groups.
struct NarrowTerm {
  /// x86 has only the distance of bytes, their mixed product with VNNI, the
  /// signed product of words, and either product of 32 bits.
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

/// One load or store of the source.
struct Origin {
  llvm::Instruction *Access;
  /// Its place in the order of one iteration.
  unsigned Position;
  /// If not 0, it also stands for a store so many places earlier, and may have
  /// changed places with any access in between.
  unsigned Waited = 0;

  bool mayHaveCrossed(const Origin &Other) const {
    return Other.Position < Position && Other.Position + Waited > Position;
  }
};

/// The values that the source assumes an unconditional load to give. That says
/// nothing of a copy of the load with another address.
struct Assumption {
  Affine At;
  llvm::ConstantRange Values;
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
    /// The addresses if the cursor moved on every iteration, counted from a
    /// strip's first.
    Affine Reach;
    /// If set, a uniform node that is stored behind the last element.
    NodeId Terminator = NoNode;
  };
  /// Its address goes on by Stride elements with each Position >> Shift.
  /// Position goes up or down by one, and is never negative. An update may have
  /// a second operand, which is the bits of the element that it keeps.
  struct Repeating {
    Affine Position;
    unsigned Shift, Stride;
  };
  /// Its address goes on by Bytes with each Position >> Shift, and so slowly
  /// that a block of lanes lies in the 16 bytes from the first. All of those
  /// may be accessed.
  struct InWindow {
    Affine Position;
    unsigned Shift, Bytes;

    static constexpr int64_t Size = 16;
    /// The size of a lane in such a block.
    static int64_t laneBytes(int64_t Accessed) {
      return std::max<int64_t>(Accessed, 4);
    }
  };
  /// The iterations take the elements of one row in this order, each once.
  struct Permuted {
    llvm::SmallVector<int, 0> Places;
  };

  llvm::Align Alignment;
  /// One for each member, or for each copy that was re-rolled into this.
  llvm::SmallVector<Origin, 1> Origins;
  /// An eager load of memory that is not known to exist. One with a mask is
  /// made only if that has a lane, and its operand, if it has one, has none.
  bool ReadsAhead = false;
  /// Whether an iteration that starts is sure to get to it.
  bool PrecedesStops = false;
  std::variant<std::monostate, InGroup, InBatch, AtCursor, Repeating, InWindow,
               Permuted>
      Route;
  std::optional<Assumption> Assumed;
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
  /// With two operands, each step is Fold(Inner(running, second), first).
  Operation Inner;
};

/// Of a Bit: whether position 0 is an element's highest bit, and not its
/// lowest.
struct BitOrder {
  bool HighFirst;
};

struct Table {
  unsigned Entries;
  /// From the first operand to the first entry, in bytes.
  int64_t Offset = 0;
  /// Whether some entries may not exist. They lie in a page that does.
  bool ReadsAhead = false;
  /// The loads that it replaces and that a store may reach. They keep their
  /// guards.
  llvm::SmallVector<NodeId, 1> Guarded;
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
  /// What only its kind has. An invariant has the range that holds wherever the
  /// plan runs, if that is less than its operands show.
  std::variant<std::monostate, MemoryUse, Picks, RowFolding, Continued, Table,
               BitOrder, NarrowTerm::Form, llvm::ConstantRange>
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

} // namespace lanewise
