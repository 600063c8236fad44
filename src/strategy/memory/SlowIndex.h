// An index that moves by a fraction of an element: a[(start + i * step) >> 3].
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// The address is fixed, plus (Position >> Shift) * Bytes.
struct SlowIndex {
  Affine Position;
  unsigned Shift;
  int64_t Bytes;
  /// That holds only if these do. They keep Position from being negative.
  llvm::SmallVector<Condition, 2> Needed;

  static std::optional<SlowIndex> of(const Analyses &A, const Plan &P,
                                     NodeId Access);
  /// As a route, if Position goes up or down by one.
  std::optional<MemoryUse::Repeating> asRepeating(const Analyses &A,
                                                  int64_t ElementBytes) const;
  void addConditions(const Analyses &A, Plan &P) const;
};

} // namespace lanewise
