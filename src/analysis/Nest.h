// What is fixed for a whole nest of loops, and which values are affine in the
// iterations of all of them.
//
// A branch that skips an inner loop, or leaves the nest on a bounds check, is
// taken not to. Conditions says when that is true; if it is not, the original
// nest runs.
#pragma once

#include "analysis/Evolution.h"
#include "analysis/LoopFacts.h"

namespace lanewise {

/// Adds \p Needed to \p All unless it is known to hold. False if it is known
/// not to.
bool require(const Analyses &A, llvm::SmallVectorImpl<Condition> &All,
             Condition Needed);

/// A nest is guarded for loops of no more iterations.
constexpr int64_t LongestLoop = int64_t{1} << 28;

/// Base, plus for each loop of the nest its step times its iteration. A loop
/// that picks a row has no step: Base itself changes with its iterations.
struct NestForm {
  const llvm::SCEV *Base = nullptr;
  llvm::SmallVector<const llvm::SCEV *, 4> Steps;

  bool operator==(const NestForm &) const = default;
};

/// The loop that picks a row, if there is one among those with these \p Steps.
std::optional<unsigned> rowLevel(llvm::ArrayRef<const llvm::SCEV *> Steps);

/// The integers from Low to High.
struct Interval {
  const llvm::SCEV *Low;
  const llvm::SCEV *High;
};

struct NestLoop {
  llvm::Loop *Source;
  /// The iterations after which the latch leaves, if that is the same each time
  /// that the loop is entered.
  const llvm::SCEV *Count = nullptr;
  /// No iteration has a higher number. May be null.
  const llvm::SCEV *Last = nullptr;
  /// If each iteration of the nest's top loop makes it one longer, the number
  /// of its last iteration in the first. That may be negative.
  const llvm::SCEV *FirstLast = nullptr;
  /// Whether it can end other than after Count iterations.
  bool Diverges = false;
};

class Nest {
public:
  static llvm::Expected<Nest> of(const Analyses &A, llvm::Loop &Top);

  bool isInvariant(const llvm::Value *V) const;
  bool isFixed(const llvm::SCEV *S) const;
  /// The form of \p V where \p At uses it. It may rest on what this adds to
  /// \p Assumed, and without that argument rests on nothing.
  std::optional<NestForm>
  formOf(llvm::Value *V, const llvm::Instruction &At,
         llvm::SmallVectorImpl<Condition> *Assumed = nullptr) const;
  /// For an address that has no such form, one in which a loop picks a row.
  std::optional<NestForm>
  rowFormOf(llvm::LoadInst &Load,
            llvm::SmallVectorImpl<Condition> &Assumed) const;
  /// How far from its base \p Form gets. Adds to \p Assumed the bounds under
  /// which sums of a dozen such intervals cannot overflow.
  std::optional<Interval>
  reachOf(const NestForm &Form,
          llvm::SmallVectorImpl<Condition> &Assumed) const;
  /// The index in Loops of the innermost loop that holds \p Block.
  unsigned levelOf(const llvm::BasicBlock *Block) const;

  /// The nest itself first. Each loop is followed by those in it, the one that
  /// runs last first.
  llvm::SmallVector<NestLoop, 4> Loops;
  /// In an order of execution that keeps each loop's blocks together.
  llvm::SmallVector<llvm::BasicBlock *> Blocks;
  /// Never taken, provided that the conditions hold.
  llvm::DenseSet<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>>
      Skipped;
  llvm::SmallVector<Condition> Conditions;
  /// No store of the nest reaches these.
  llvm::SmallVector<InvariantLoad> InvariantLoads;

private:
  explicit Nest(const Analyses &A) : A(A) {}

  llvm::Loop &top() const { return *Loops[0].Source; }
  static constexpr unsigned LargestExpression = 128;

  bool followsOnly(const llvm::SCEV *S, const llvm::Loop &L) const;
  std::optional<NestForm>
  rowFormOf(const llvm::SCEV *S, const llvm::BasicBlock *At, unsigned Level,
            llvm::SmallVectorImpl<Condition> &Assumed) const;
  std::optional<NestForm>
  formOf(const llvm::SCEV *S, const llvm::BasicBlock *At,
         llvm::SmallVectorImpl<Condition> *Assumed) const;
  std::optional<NestForm>
  ofExtension(const llvm::SCEVCastExpr *Cast, const NestForm &Narrow,
              llvm::SmallVectorImpl<Condition> *Assumed) const;

  void findInvariants();
  std::optional<unsigned> likelySide(const llvm::BranchInst &Branch) const;
  void count(NestLoop &L);
  void bound(NestLoop &L, const llvm::SCEV *Taken);
  bool assumeAlways(llvm::Value *Test, bool Wanted,
                    const llvm::Instruction &At);
  llvm::Error settleExits();

  const Analyses &A;
  llvm::SmallPtrSet<const llvm::Value *, 8> Invariants;
  /// The blocks that every iteration of their loops gets to.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 8> Certain;
};

} // namespace lanewise
