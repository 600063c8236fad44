// for (i ...) for (j = 0; j < steps[i]; j++) ...
//
// Lanes that go through such an inner loop together all wait for the longest
// row. So the code keeps a balance, in scalar trips, of what its vectors have
// gained and lost. Once that is negative, LLVM's code takes the other rows.
#pragma once

#include "emit/Lanes.h"
#include "emit/arm/Arm.h"

namespace lanewise {

/// Whether LLVM's code can take over from \p P between two trips.
bool mayHandOver(const Plan &P);

/// For a trip of an inner loop, how many lanes must be busy to match scalar
/// code. That overlaps short rows, and so takes less time for each trip.
struct BreakEvenLanes {
  double InLongRows, InShortRows;
};

class Occupancy {
public:
  /// Opens the account at \p B.
  Occupancy(Builder &B, Arm &Code, unsigned Lanes, BreakEvenLanes Even);

  /// For a trip of an inner loop, after which the lanes of \p Masks go on.
  void noteTrip(Builder &B, llvm::ArrayRef<llvm::Value *> Masks) const;
  /// Brings the balance up to date, after \p Rows more rows.
  llvm::Value *hasLost(Builder &B, unsigned Rows) const;

private:
  void reset(Builder &B) const;

  BreakEvenLanes Even;
  llvm::AllocaInst *Balance, *Trips, *Busy;
};

} // namespace lanewise
