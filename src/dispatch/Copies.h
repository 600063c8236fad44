// What a loop is to get, and the test of its count.
#pragma once

#include "analysis/Analyses.h"
#include "target/Levels.h"

namespace lanewise {

struct Copies {
  /// As in Sites.
  unsigned Loop;
  /// Rising.
  llvm::SmallVector<const Level *, 2> Levels;
  /// Shorter counts stay with the loop itself.
  uint64_t LeastCount = 0;
  /// Few CPUs run the loop itself then, so it is left to LLVM.
  bool ReplacesPlans = false;
};

/// Whether \p L may have at least \p Least iterations. True, if that cannot be
/// told in front of \p Before.
llvm::Value *emitIsLong(const Analyses &A, const llvm::Loop &L, uint64_t Least,
                        llvm::Instruction &Before);

} // namespace lanewise
