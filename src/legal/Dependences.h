// Whether running iterations side by side changes what memory holds.
//
// For two accesses that may overlap, the schedule fixes which goes first for
// all the lanes of a vector, and so which iteration distances it would reverse.
// Within one array, analysis/Subscripts.h says at which distances they meet.
// Between arrays, the distance or the extents get a guard.
#pragma once

#include "analysis/Refusal.h"
#include "analysis/Subscripts.h"
#include "legal/Schedule.h"
#include "plan/Shape.h"
#include "plan/Streams.h"

namespace lanewise {

/// Fails if Low < To - From < High. Without From, To is a stride. If Low
/// is the larger, the range wraps around.
struct DistanceGuard {
  const llvm::SCEV *From;
  const llvm::SCEV *To;
  int64_t Low;
  int64_t High;
};

/// The bytes from Begin to End of a stream, over all iterations.
struct Extent {
  Affine Form;
  int64_t Begin;
  int64_t End;
  /// As in Stream.
  bool Lags;
  /// Whether every iteration gets there, so that its size cannot overflow.
  bool IsTouched;

  bool operator==(const Extent &) const = default;
};

/// Fails if the two share a byte.
struct ExtentGuard {
  Extent First, Second;
  /// Unless Second, a compress, starts no later than First: it never catches
  /// up.
  bool MayTrail = false;
  /// Unless the rows of one lie in the gaps of the other. They have one step.
  bool MayBeBeside = false;
};

struct Guards {
  llvm::SmallVector<DistanceGuard> Distances;
  llvm::SmallVector<ExtentGuard> Extents;
  llvm::SmallVector<RangeGuard> Ranges;
  /// What the bounds of those rest on, if the plan does not say.
  llvm::SmallVector<Condition, 0> Conditions;
  /// Whether no load sees a store of a nearby iteration, or of its own.
  bool InputsStay = true;
  /// Real programs convert an array to another type in place, and pass one as a
  /// "restrict" output and as an input. LLVM's code gets both right.
  bool MayBeInPlace = false;

  /// Whether an iteration may run again after its stores, to the same effect.
  bool isRepeatable() const { return InputsStay && !MayBeInPlace; }
  /// Whether there are so many that each array is tested against several others
  /// at once.
  bool areTestedInVectors() const;
  size_t size() const {
    return Distances.size() + Extents.size() + Ranges.size();
  }
};

class Dependences {
public:
  Dependences(const Analyses &A, const Plan &P, const Schedule &Order);

  llvm::Expected<Guards> guardsFor(const Shape &S) const;

  /// Two accesses, one of them a store, that alias analysis cannot separate.
  using Pair = std::pair<StreamAccess, StreamAccess>;

private:
  struct Hazard {
    unsigned First, Second;
    llvm::SmallVector<Pair, 2> Pairs;
    bool IsOfOneArray = false;
    /// Then the pairs that meet, provided that a stride which is not a constant
    /// is at least so wide.
    llvm::SmallVector<std::pair<Pair, Lead>, 0> Meetings;
    int64_t LeastStride = 0;
  };
  /// Distances k for which the second access, k iterations after the first, is
  /// run in the wrong order.
  using Reversals = llvm::SmallVector<std::pair<int64_t, int64_t>, 3>;

  llvm::ArrayRef<Origin> originsOf(const StreamAccess &Access) const;
  bool mayConflict(StreamAccess X, StreamAccess Y) const;
  Reversals reversals(const Pair &Two, const Shape &S) const;
  bool isSettled(const StreamAccess &Access) const;
  bool needsDisjointExtents(const Hazard &H) const;
  bool isVouchedFor(const Hazard &H, const Shape &S) const;
  bool keepsSourceOrder(const Hazard &H, const Shape &S) const;
  void findMeetings(Hazard &H) const;
  llvm::Error checkOneArray(const Hazard &H, const Shape &S, Guards &G) const;
  bool guardBounds(const Hazard &H, Guards &G) const;
  void guardExtents(const Hazard &H, Guards &G) const;
  void guardDistance(const Hazard &H, const Shape &S, Guards &G) const;
  llvm::Error refusePair(Reason Why, const Pair &Two) const;

  const Analyses &A;
  const Plan &P;
  const Schedule &Order;
  llvm::SmallVector<NodeId, 2> TableLoads;
  llvm::SmallVector<Stream> Streams;
  llvm::SmallVector<Hazard> Hazards;
  bool MayBeInPlace;
};

} // namespace lanewise
