// How values change from one iteration of a loop to the next.
//
// This goes further than SCEV in several ways, each at a price that the plan
// pays with a run-time guard or not at all. A load from a fixed address counts
// as invariant, although a store might reach it. A narrow index is extended as
// if it did not wrap. A pointer intrinsic is the address that it was given.
// An index fix-up, such as a clamp or a wrap-around, is taken not to apply.
#pragma once

#include "analysis/Analyses.h"
#include "llvm/ADT/SetVector.h"

namespace lanewise {

/// Start + Step * iteration. Both are fixed for the whole loop.
struct Affine {
  const llvm::SCEV *Start = nullptr;
  const llvm::SCEV *Step = nullptr;

  bool operator==(const Affine &) const = default;
};

/// That a narrow affine value, plus Offset, stays in its type's range
/// throughout the loop.
struct NoWrap {
  Affine Value;
  int64_t Offset = 0;
  bool Signed = false;

  bool operator==(const NoWrap &) const = default;
};

/// That Moving Holds Bound, in the iterations that run as vectors.
struct Bet {
  llvm::CmpInst::Predicate Holds;
  Affine Moving;
  const llvm::SCEV *Bound;
};

/// How many iterations scalar code runs first, where it runs any. That takes
/// care of boundary cases, and of searches that end at once.
constexpr int64_t PeeledIterations = 8;

struct Assumptions {
  llvm::SmallVector<NoWrap, 2> Wraps;
  llvm::SmallVector<Bet, 1> Bets;
  /// Phis of the header, and the forms that they are taken to have.
  llvm::SmallVector<std::pair<llvm::PHINode *, Affine>, 1> Phis;
  /// Whether the first few iterations have to run in scalar code.
  bool Peels = false;
};

/// One iteration of a loop nested in the one that is analysed.
struct InnerIteration {
  const llvm::Loop *Inner = nullptr;
  unsigned Number = 0;
};

class Evolution {
public:
  Evolution(const Analyses &A, const llvm::Loop &L) : A(A), L(L) {}

  /// Declares that \p I, inside the loop, has one value throughout.
  void setInvariant(const llvm::Instruction *I) { Invariants.insert(I); }
  bool isInvariant(const llvm::Value *V) const;

  /// The form of \p V. It may rest on what this adds to \p Assumed, and without
  /// that argument rests on nothing.
  std::optional<Affine> affine(llvm::Value *V, Assumptions *Assumed = nullptr,
                               InnerIteration At = {}) const;

  /// \p S in terms that can be computed in front of the loop, or null.
  const llvm::SCEV *fixed(const llvm::SCEV *S) const;

private:
  std::optional<Affine> affine(const llvm::SCEV *S, Assumptions *Assumed,
                               InnerIteration At) const;
  std::optional<Affine> ofFixUp(llvm::Value *V, Assumptions &Assumed) const;
  std::optional<Affine> ofClamp(const llvm::SCEVMinMaxExpr *Clamp,
                                Assumptions &Assumed) const;
  std::optional<Affine> ofCast(const llvm::SCEVCastExpr *Cast,
                               Assumptions *Assumed, InnerIteration At) const;
  std::optional<Affine> ofSumOrProduct(const llvm::SCEVNAryExpr *S,
                                       Assumptions *Assumed,
                                       InnerIteration At) const;

  const Analyses &A;
  const llvm::Loop &L;
  llvm::SmallPtrSet<const llvm::Instruction *, 8> Invariants;
  /// The fix-ups that are being looked through, which bounds the recursion.
  mutable unsigned Depth = 0;
};

} // namespace lanewise
