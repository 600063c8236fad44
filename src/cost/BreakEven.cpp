#include "cost/BreakEven.h"
#include <cmath>

using namespace llvm;

namespace lanewise {

BreakEven findBreakEven(const Estimate &Ours, const Estimate &Theirs,
                        const Surroundings &Use, const Profile &Cpu) {
  constexpr double Tolerated = 1.1, NoiseCycles = 2, TestCycles = 0.5;
  auto Steady = [](const Estimate &Some, size_t Number) {
    return Some.EachCount[Number] - Some.DataStalls[Number];
  };
  auto Loss = [&](size_t Number) {
    return Steady(Ours, Number) - Steady(Theirs, Number);
  };
  size_t Ahead = Use.Counts.size();
  while (Ahead > 0 && Steady(Ours, Ahead - 1) <
                          (Tolerated * Steady(Theirs, Ahead - 1)) + NoiseCycles)
    --Ahead;
  if (Ahead == 0 || Ahead == Use.Counts.size())
    return {0, Ours};

  // Between two likely counts, the loss is taken to fall in a straight line.
  double Before = Loss(Ahead - 1), After = std::min(Loss(Ahead), 0.0);
  BreakEven Result{static_cast<uint64_t>(std::ceil(std::lerp(
                       static_cast<double>(Use.Counts[Ahead - 1].Count),
                       static_cast<double>(Use.Counts[Ahead].Count),
                       Before / (Before - After)))),
                   Ours};
  double Declined = 0;
  for (const LikelyCount &Likely : ArrayRef(Use.Counts).take_front(Ahead))
    Declined += Likely.Weight;
  for (size_t Number : seq(Use.Counts.size())) {
    bool IsOurs = Number >= Ahead;
    const Estimate &Taken = IsOurs ? Ours : Theirs;
    double Misses = Use.Unpredictability * (IsOurs ? Declined : 1 - Declined);
    Result.Cost.EachCount[Number] = Taken.EachCount[Number] + TestCycles;
    Result.Cost.DataStalls[Number] = Taken.DataStalls[Number];
    Result.Cost.EntryStalls[Number] =
        Taken.EntryStalls[Number] + (Misses * Cpu.MispredictCycles);
  }
  Result.Cost.summarize(Use.Counts);
  return Result;
}

} // namespace lanewise
