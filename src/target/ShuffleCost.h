// Which instructions a target needs for a shuffle. The search for a shuffle
// network and the cost model both ask here, so they agree.
#pragma once

#include "target/Target.h"
#include "llvm/ADT/ArrayRef.h"

namespace lanewise {

struct ShuffleCost {
  /// Shuffles that run at the full rate.
  unsigned Shuffles = 0;
  /// Permutes across 128-bit blocks.
  unsigned Crossings = 0;
  /// Blends and bit operations, which any vector pipe runs.
  unsigned Blends = 0;

  unsigned instructions() const { return Shuffles + Crossings + Blends; }
  double shuffleSlots(const Profile &Cpu) const {
    return Shuffles + (Crossings * Cpu.CrossLaneSlots);
  }
  ShuffleCost operator+(const ShuffleCost &Other) const {
    return {Shuffles + Other.Shuffles, Crossings + Other.Crossings,
            Blends + Other.Blends};
  }
};

/// The cost of a shufflevector whose two operands have \p SourceLanes lanes.
/// Operands and result may be narrower or wider than a register.
ShuffleCost shuffleCost(llvm::ArrayRef<int> Mask, unsigned SourceLanes,
                        unsigned ElementBits, const Target &T);

/// Cycles from one of AArch64's ld2 to ld4, or st2 to st4, to the next.
double structuredCycles(unsigned Factor, bool IsStore, const Profile &Cpu);

} // namespace lanewise
