#include "search/Budget.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace lanewise {

/// The default allows 20,000 instructions, and 12 arms to a loop.
constexpr uint64_t StepsPerInstruction = 15, StepsPerNeighbour = 25'000;

GrowthBudget::GrowthBudget(uint64_t Steps)
    : MostInLoop(std::max(Steps, Budget::DefaultSteps) / StepsPerNeighbour),
      Size(std::max(Steps, Budget::DefaultSteps) / StepsPerInstruction) {}

bool GrowthBudget::admitsOneIn(const Loop *Around) const {
  return !Size.isSpent() && (!Around || ArmsIn.lookup(Around) < MostInLoop);
}

void GrowthBudget::add(const Loop *Around, uint64_t Instructions) {
  Size.spend(Instructions);
  ++ArmsIn[Around];
}

} // namespace lanewise
