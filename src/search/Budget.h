// The work that one function may take. It is counted in steps and never in
// time, so that the output is the same on every machine.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include <algorithm>
#include <cstdint>

namespace llvm {
class Loop;
} // namespace llvm

namespace lanewise {

/// A step is one instruction that is lifted into a plan, or emitted to be
/// priced.
class Budget {
public:
  static constexpr uint64_t DefaultSteps = 300'000;

  explicit Budget(uint64_t Steps) : Left(Steps) {}

  void spend(uint64_t Steps) { Left -= std::min(Left, Steps); }
  bool isSpent() const { return Left == 0; }

private:
  uint64_t Left;
};

/// What our code may cost the passes that come after us. Their time grows with
/// its size, and much faster with the number of loops that share an outer loop.
class GrowthBudget {
public:
  explicit GrowthBudget(uint64_t Steps);

  /// \p Around is the loop that the arm is in, if any.
  bool admitsOneIn(const llvm::Loop *Around) const;
  void add(const llvm::Loop *Around, uint64_t Instructions);

private:
  uint64_t MostInLoop;
  Budget Size;
  llvm::DenseMap<const llvm::Loop *, uint64_t> ArmsIn;
};

} // namespace lanewise
