// What the code around a region says about how the region will be used. This
// is what the choice of a tail rests on.
#pragma once

#include "analysis/Region.h"

namespace lanewise {

struct LikelyCount {
  uint64_t Count;
  double Weight;
};

struct InnerCount {
  const llvm::Loop *Of;
  /// Null if only the data ends the loop.
  const llvm::SCEV *Count;
};

struct Surroundings {
  /// In rising order. The weights add up to 1.
  llvm::SmallVector<LikelyCount, 8> Counts;
  /// The largest that can occur.
  uint64_t MostCount = 0;
  /// Whether each trip of a loop around has the same count.
  bool IsWidth = false;
  /// Whether the next of those trips, or the next call, is likely to read the
  /// very row that this one writes.
  bool UpdatesOneRow = false;
  /// Whether a loop around stores to an array that the region then reads.
  bool ReadsFreshStore = false;
  /// The chance that an entry's count has nothing to do with the one before.
  double Unpredictability = 0;
  /// The chance that a load soon after lies within a vector of the last store:
  /// the element just written, or the header of the next row.
  double NearbyLoad = 0;
  /// The chance that the next entry waits for the last element to be loaded.
  double ReadBack = 0;
  /// How many times over the enclosing loops are known to stream new data.
  uint64_t Repeats = 1;
  /// Whether only the data ends the loop, or one inside it.
  bool IsUncounted = false;
  bool IsStraightLine = false;
  /// The scenario's address, and the size, of each of storesJustBefore().
  llvm::SmallVector<std::pair<int64_t, int64_t>, 0> PendingStores;

  bool countVaries() const { return Unpredictability >= 0.25; }
  /// Gives the weight of any longer count to \p Most.
  void limitCounts(uint64_t Most);
  /// The same, with other counts that programs have, and no weight on them.
  Surroundings betweenCounts(bool OfNest) const;

  /// \p Count is the region's count of iterations, or of bytes for a call.
  /// It is null if the region has none.
  static Surroundings of(const Analyses &A, const Region &R,
                         const llvm::SCEV *Count,
                         llvm::ArrayRef<InnerCount> InnerCounts = {});
};

/// The stores that may still be on their way to the cache when \p R starts,
/// oldest first, but for those that LLVM may pair with a neighbour.
llvm::SmallVector<llvm::StoreInst *> storesJustBefore(const Region &R);

} // namespace lanewise
