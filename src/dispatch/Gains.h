// What a loop gains from a level, by the decisions of a contest at each.
#pragma once

#include "contest/Contest.h"
#include "search/Importance.h"

namespace lanewise {

/// A loop that would move as a whole, with those inside it.
struct Unit {
  /// The blocks of one of its loops, without that loop's inner ones.
  struct Part {
    /// The numbers of that loop and of those around it, up to the unit's own.
    llvm::SmallVector<unsigned, 3> Loops;
    /// In scalar code, and in no particular unit.
    double Time = 0;
  };

  unsigned Number;
  Importance Worth;
  size_t Instructions = 0;
  llvm::SmallVector<Part, 2> Parts;
  /// Whether its count can be tested in front of it.
  bool HasCount = false;
  bool RoundsFreely = false;
  /// Whether it is a search.
  bool MayEndAtOnce = false;

  bool contains(const Decision &D) const;
};

struct LevelGain {
  /// The higher level's time, over the lower one's.
  double Share = 1;
  /// The instructions of the copy.
  double Size = 0;
  /// Below this count, the call costs more than it saves.
  uint64_t LeastCount = 0;
};

/// The instructions that the plans of \p Decided add to \p U.
double sizeOfPlans(const Unit &U, const Outcome &Decided);
/// As if every region had been left to LLVM.
Outcome withoutPlans(Outcome Decided);

/// It takes \p CallCycles more to get to the code of \p Higher.
LevelGain gainOf(const Unit &U, const Outcome &Lower, const Outcome &Higher,
                 double CallCycles);

} // namespace lanewise
