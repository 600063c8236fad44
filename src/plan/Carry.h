// What a plan passes from one iteration to the next.
#pragma once

#include "plan/Node.h"

namespace lanewise {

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

  /// The next value of a Linear carry, as a sum of products.
  struct Combination {
    struct Product {
      NodeId Value;
      /// A uniform i64.
      NodeId Factor;
      unsigned Member = 0;
      /// How a narrower Value is extended.
      bool IsSigned = false;
    };
    /// Of the phis of Linear carries, and of nodes that depend on none.
    llvm::SmallVector<Product, 2> Earlier, Terms;
    /// The type that it is computed in.
    llvm::Type *Ty;
    /// Unless 0, it is a remainder by this. That is put off for up to Period
    /// iterations, or for one vector if that is 0.
    uint64_t Modulus = 0;
    unsigned Period = 0;
  };

  enum class Role : uint8_t {
    /// Each lane sees Next of the lane before it.
    Previous,
    /// Each lane keeps a partial result, and Fold combines them at the end.
    Reduction,
    /// A reduction in fewer, wider lanes, which take terms several at a time.
    NarrowSum,
    /// A linear recurrence. The lanes add up to its value.
    Linear,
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
               OverflowCheck, Combination>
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

} // namespace lanewise
