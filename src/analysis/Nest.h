// What is fixed for a whole nest of loops, and which values are affine in the
// iterations of all of them.
//
// A branch that skips an inner loop, or leaves the nest on a bounds check, is
// taken not to. Conditions says when that is true; if it is not, the original
// nest runs. An exit that goes by the data must be in the top loop.
#pragma once

#include "analysis/Evolution.h"
#include "analysis/LocalArrays.h"
#include "analysis/LoopFacts.h"
#include "compat/Branches.h"

namespace lanewise {

/// Adds \p Needed to \p All unless it is known to hold. False if it is known
/// not to.
bool require(const Analyses &A, llvm::SmallVectorImpl<Condition> &All,
             Condition Needed);

/// A nest is guarded for loops of no more iterations.
constexpr int64_t LongestLoop = int64_t{1} << 28;

/// Base, plus for each loop of the nest its step times its iteration.
struct NestForm {
  const llvm::SCEV *Base = nullptr;
  llvm::SmallVector<const llvm::SCEV *, 4> Steps;
  /// Without one, Base is fixed for the whole nest. With one, it is the start
  /// of a row that each iteration of this loop picks, and that loop has no
  /// step.
  std::optional<unsigned> Picker;

  bool operator==(const NestForm &) const = default;
  bool movesIn(unsigned Level) const {
    return Picker == Level || !Steps[Level]->isZero();
  }
};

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
  /// 1 or -1 if each iteration of the nest's top loop makes it so much longer,
  /// and no other loop changes its count.
  int64_t Growth = 0;
  /// Then the number of its last iteration in the first. That may be negative.
  const llvm::SCEV *FirstLast = nullptr;
  /// Whether it can end other than after Count iterations.
  bool Diverges = false;
};

class Nest {
public:
  static llvm::Expected<Nest> of(const Analyses &A, llvm::Loop &Top);

  bool isInvariant(const llvm::Value *V) const;
  /// Whether \p Access is to one of Locals.
  bool isLocal(const llvm::Instruction &Access) const;
  bool isFixed(const llvm::SCEV *S) const;
  /// The form of \p V where \p At uses it. It may rest on what this adds to
  /// \p Assumed, and without that argument rests on nothing.
  std::optional<NestForm>
  formOf(llvm::Value *V, const llvm::Instruction &At,
         llvm::SmallVectorImpl<Condition> *Assumed = nullptr) const;
  /// The same for an address, which may also be in a row that a loop picks.
  std::optional<NestForm>
  addressOf(llvm::Value *Pointer, const llvm::Instruction &Access,
            llvm::SmallVectorImpl<Condition> &Assumed) const;
  /// How far from its base \p Form gets. Adds to \p Assumed the bounds under
  /// which sums of a dozen such intervals cannot overflow.
  std::optional<Interval>
  reachOf(const NestForm &Form,
          llvm::SmallVectorImpl<Condition> &Assumed) const;
  /// The way that \p Branch goes in each row in which the last iteration of the
  /// growing loop \p Level is at least \p LeastLast. May add to Conditions.
  std::optional<unsigned> sideInRows(const CondBrInst &Branch, unsigned Level,
                                     int64_t LeastLast);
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
  /// With these, the top loop's count is only a bound.
  llvm::SmallVector<DataExit, 1> DataExits;
  /// The arrays that are local to an iteration of one of the loops.
  LocalArrays Locals;
  /// No store of the nest reaches these.
  llvm::SmallVector<FixedLoad> InvariantLoads;
  /// Those of them for which the dependence test must still see to that.
  llvm::SmallPtrSet<const llvm::Instruction *, 4> Exposed;
  /// Strides that the conditions take to be one element, with its size.
  llvm::SmallDenseMap<const llvm::SCEV *, const llvm::SCEV *, 2> UnitStrides;

private:
  explicit Nest(const Analyses &A) : A(A) {}

  llvm::Loop &top() const { return *Loops[0].Source; }
  static constexpr unsigned LargestExpression = 128;

  bool followsOnly(const llvm::SCEV *S, const llvm::Loop &L,
                   unsigned Depth = 0) const;
  std::optional<NestForm>
  rowFormOf(const llvm::SCEV *S, const llvm::BasicBlock *At, unsigned Level,
            llvm::SmallVectorImpl<Condition> &Assumed) const;
  std::optional<NestForm>
  formOf(const llvm::SCEV *S, const llvm::BasicBlock *At,
         llvm::SmallVectorImpl<Condition> *Assumed) const;
  std::optional<NestForm>
  ofExtension(const llvm::SCEVCastExpr *Cast, const NestForm &Narrow,
              llvm::SmallVectorImpl<Condition> *Assumed) const;

  void findLocals();
  void findInvariants();
  void findUnitStrides();
  std::optional<unsigned> likelySide(const CondBrInst &Branch) const;
  void count(NestLoop &L);
  void bound(NestLoop &L, const llvm::SCEV *Taken);
  bool assumeAlways(llvm::Value *Test, bool Wanted,
                    const llvm::Instruction &At);
  llvm::Error settleExits();
  llvm::Error settleTopLoop();

  const Analyses &A;
  llvm::SmallPtrSet<const llvm::Value *, 8> Invariants;
  /// The blocks that every iteration of their loops gets to.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 8> Certain;
};

} // namespace lanewise
