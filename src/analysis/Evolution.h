// How values change from one iteration of a loop to the next.
//
// This goes further than SCEV in several ways, each at a price that the plan
// pays with a run-time guard or not at all. A load from a fixed address counts
// as invariant, although a store might reach it. A narrow index is extended as
// if it did not wrap. A pointer intrinsic is the address that it was given.
// An index fix-up, such as a clamp or a wrap-around, is taken not to apply.
//
// An index that wraps again and again, or jumps halfway, has a piecewise form,
// which is found anew for each strip. In the SCEVs for that, whatever the loop
// changes stands for its value in the strip's first iteration.
#pragma once

#include "analysis/Analyses.h"
#include "llvm/ADT/SetVector.h"

namespace lanewise {

/// Start + Step * iteration. Both are fixed for the whole loop, or for a strip.
struct Affine {
  const llvm::SCEV *Start = nullptr;
  const llvm::SCEV *Step = nullptr;

  bool operator==(const Affine &) const = default;
};

const llvm::SCEV *atStripStart(const Analyses &A, const llvm::Loop &L,
                               Affine Form);
/// The form that is \p Value in a strip's first iteration.
Affine fromStripStart(const Analyses &A, const llvm::Loop &L,
                      const llvm::SCEV *Value, const llvm::SCEV *Step);

/// Whether an extension from so many \p Bits is that of an int. InstCombine
/// folds an element's size into it, which SCEV takes for a few bits more.
constexpr bool isIndexWidth(unsigned Bits) { return Bits >= 32 && Bits <= 40; }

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

/// Left Holds Right, tested in front of a region or of each strip.
struct Condition {
  llvm::CmpInst::Predicate Holds;
  const llvm::SCEV *Left;
  const llvm::SCEV *Right;
  /// Whether it is as likely to fail as to hold.
  bool IsBet = false;
  /// Whether it may load something that only the others show to be there.
  bool ReadsData = false;

  bool operator==(const Condition &) const = default;
};

/// A select that goes the same way throughout a strip.
struct Choice {
  llvm::Value *Select;
  Condition Test;
  const llvm::SCEV *IfTrue;
  const llvm::SCEV *IfFalse;
};

/// How many iterations scalar code runs first, where it runs any. That takes
/// care of boundary cases, and of searches that end at once.
constexpr int64_t PeeledIterations = 8;
/// Bets hold from the last of those, since a strip may rely on what it touched.
constexpr int64_t FirstBetIteration = PeeledIterations - 1;

struct Assumptions {
  llvm::SmallVector<NoWrap, 2> Wraps;
  llvm::SmallVector<Bet, 1> Bets;
  /// Phis of the header, and the forms that they are taken to have.
  llvm::SmallVector<std::pair<llvm::PHINode *, Affine>, 1> Phis;
  /// Whether the first few iterations have to run in scalar code.
  bool Peels = false;

  /// The iterations, from a strip's first, in which piecewise forms hold.
  const llvm::SCEV *Piece = nullptr;
  /// Phis of the header that wrap, and their piecewise forms.
  llvm::SmallVector<std::pair<llvm::PHINode *, Affine>, 0> Counters;
  llvm::SmallVector<Choice, 0> Choices;
  llvm::SmallVector<Condition, 0> Conditions;
  /// Whether an index may wrap too often for vectors to run at all.
  bool MayWrapOften = false;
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
  /// The same, and that it is the value of \p Original.
  void setCopy(const llvm::Instruction *I, llvm::Value *Original);
  /// The invariant that \p V is a copy of, or else \p V.
  llvm::Value *originalOf(llvm::Value *V) const;
  /// Declares the form of \p Load, which reads a counter that the loop keeps in
  /// memory. In that form, a load stands for its value in the first iteration.
  void setCounter(const llvm::Value *Load, Affine Form) {
    Counters[Load] = Form;
  }
  bool isCounter(const llvm::Value *V) const { return Counters.contains(V); }

  /// The form of \p V. It may rest on what this adds to \p Assumed, and without
  /// that argument rests on nothing.
  std::optional<Affine> affine(llvm::Value *V, Assumptions *Assumed = nullptr,
                               InnerIteration At = {}) const;

  /// \p S in terms that can be computed in front of the loop, or null.
  const llvm::SCEV *fixed(const llvm::SCEV *S) const;

  /// \p Test as a comparison of something that moves with something fixed.
  std::optional<Bet> asComparison(llvm::Value *Test,
                                  Assumptions &Assumed) const;

  bool isPiecewise(const llvm::SCEV *S) const;
  /// Ends each strip before \p Wager is lost. Fails if that has no count.
  bool endPieceWith(const Bet &Wager, Assumptions &Assumed) const;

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

  std::optional<Affine> ofPrevious(llvm::PHINode &Phi,
                                   Assumptions &Assumed) const;
  std::optional<Affine> ofSelect(llvm::SelectInst &Select,
                                 Assumptions &Assumed) const;
  std::optional<Affine> ofBroadcast(llvm::SelectInst &Select,
                                    Assumptions &Assumed) const;
  bool bet(const Bet &Wager, Assumptions &Assumed) const;

  // Pieces.cpp
  bool wrapsSeldom(const llvm::SCEV *Period, const llvm::SCEV *Step,
                   Assumptions &Assumed) const;
  bool staysInType(Affine Form, bool Signed, Assumptions &Assumed) const;
  std::optional<Affine> ofWrappingCast(const llvm::SCEVCastExpr *Cast,
                                       Affine Narrow,
                                       Assumptions &Assumed) const;
  std::optional<Affine> ofQuotient(Affine Dividend, const llvm::SCEV *Divisor,
                                   Assumptions &Assumed) const;
  std::optional<Affine> ofRemainder(llvm::BinaryOperator &I,
                                    Assumptions &Assumed) const;
  std::optional<Affine> ofCounter(llvm::PHINode &Phi,
                                  Assumptions &Assumed) const;
  std::optional<Affine> ofEitherArm(llvm::SelectInst &Select, const Bet &Test,
                                    Assumptions &Assumed) const;

  const Analyses &A;
  const llvm::Loop &L;
  llvm::SmallPtrSet<const llvm::Instruction *, 8> Invariants;
  /// LLVM's rewriter only reads it, but takes no constant.
  mutable llvm::DenseMap<const llvm::Value *, const llvm::SCEV *> Copies;
  llvm::SmallDenseMap<const llvm::Value *, Affine, 2> Counters;
  /// The fix-ups that are being looked through, which bounds the recursion.
  mutable unsigned Depth = 0;
};

} // namespace lanewise
