// The work that one function may take. It is counted in steps and never in
// time, so that the output is the same on every machine.
#pragma once

#include <algorithm>
#include <cstdint>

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

} // namespace lanewise
