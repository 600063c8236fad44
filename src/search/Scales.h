// Prices a region's candidates, all on the same counts and addresses.
#pragma once

#include "emit/arm/Arm.h"
#include "search/Replay.h"
#include <vector>

namespace lanewise {

/// What LLVM's result is priced on, to be compared with an arm.
struct Terms {
  Surroundings Use;
  /// For each of its counts.
  llvm::SmallVector<Seeds, 0> Scenarios;
};

/// A vector whose lanes diverge takes as long as the slowest.
constexpr double SlowestOverMean = 2;

class Scales {
public:
  Scales(const Analyses &A, const Region &R, const Proposals &All,
         Surroundings Use, const llvm::TargetTransformInfo &TTI);
  /// For the counts that a program ran.
  Scales(const Analyses &A, const Replay &Ran, std::vector<Scenario> Cases,
         const llvm::TargetTransformInfo &TTI);

  const Terms &terms() const { return Own; }

  Estimate priceScalar(Arm &Emitted, const Region &R);
  /// Only after priceScalar().
  Estimate price(Arm &Emitted, const Plan &P);
  /// Tells the back end how often the loops of \p Emitted are likely to run.
  void weighLoops(Arm &Emitted);

private:
  llvm::SmallVector<Seeds, 0> seedsFor(Arm &Emitted);
  Estimate estimate(Arm &Emitted);

  const Analyses &A;
  const llvm::TargetTransformInfo &TTI;
  Terms Own;
  std::vector<Scenario> Cases;
  Estimate Scalar;
  bool ScenariosWork = true;
};

} // namespace lanewise
