// Which iterations of a nest can touch the same byte. Accesses to one array are
// put to the test in Subscripts.h, and arrays that have nothing in common get a
// guard on their extents.
#pragma once

#include "analysis/Nest.h"

namespace lanewise {

struct NestAccess {
  llvm::Instruction *Source;
  /// Nothing, if it is not affine.
  std::optional<NestForm> Form;
  int64_t Bytes;
  /// A memset is an access of one byte, at any offset up to this.
  const llvm::SCEV *Extra;

  bool isInRow() const { return Form && Form->Picker; }
};

/// Two accesses, of which one is a store, that may touch the same byte.
struct Conflict {
  const llvm::Instruction *First, *Second;
  /// For each loop of the nest that holds both, by how many iterations the
  /// second is ahead, if that is known. Zero for the other loops.
  llvm::SmallVector<std::optional<int64_t>, 4> Distances;
};

/// Where two affine accesses to one array meet, if they do. That rests on what
/// this adds to \p Assumed.
std::optional<Conflict> findConflict(const Analyses &A, const Nest &N,
                                     const NestAccess &X, const NestAccess &Y,
                                     llvm::SmallVectorImpl<Condition> &Assumed);

/// The first rows of two planes that have one pitch.
struct PlanePair {
  /// Where they start, and the bytes of the longer.
  const llvm::SCEV *First, *Second, *Length;
  const llvm::SCEV *Pitch;
};

/// Fails if the bytes from Low up to High of the two have one in common.
struct RangeGuard {
  Interval First, Second;
  /// For each of the two, the loop that picks its row. The test is made for
  /// every row of the one with every row of the other.
  std::optional<unsigned> FirstRows, SecondRows;
  /// Whether the two are the same, so that a row is not tested against itself.
  bool IsOfOneArray = false;
  /// Whether other guards rest on a load that this one protects.
  bool ComesFirst = false;
  /// If not 0, rows that are so many iterations apart keep their order.
  int64_t Window = 0;
  /// If set, it passes where the rows of one lie in the gaps of the other.
  std::optional<PlanePair> Planes;
};

struct NestDependences {
  static llvm::Expected<NestDependences> of(const Analyses &A, const Nest &N);

  const NestAccess &accessOf(const llvm::Instruction *I) const;
  bool conflict(const llvm::Instruction *X, const llvm::Instruction *Y) const;
  bool hasConflicts(const llvm::Instruction *I) const;

  llvm::SmallVector<NestAccess, 0> Accesses;
  /// All of them, provided that the conditions hold and the guards pass.
  llvm::SmallVector<Conflict, 0> Conflicts;
  llvm::SmallVector<Condition> Conditions;
  llvm::SmallVector<RangeGuard> Ranges;
};

/// A loop's place in a new order of the nest.
struct Place {
  unsigned Level;
  /// Iterations fewer than this apart may fall in one trip of the loop here.
  int64_t Window = 1;
};

/// Whether running the loops in \p Order, outermost first, keeps the two ends
/// of \p C in order. A loop that is split has two places.
bool keepsOrder(const Conflict &C, llvm::ArrayRef<Place> Order);

} // namespace lanewise
