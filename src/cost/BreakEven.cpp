#include "cost/BreakEven.h"
#include "cost/Margins.h"
#include "target/PortableMath.h"
#include <numeric>

using namespace llvm;

namespace lanewise {

SmallVector<Comparison, 0> compareCounts(const Estimate &Ours,
                                         const Estimate &Theirs,
                                         const Surroundings &Use) {
  return map_to_vector<0>(seq(Use.Counts.size()), [&](size_t Number) {
    const CountPrice &Own = Ours.AtCount[Number],
                     &Other = Theirs.AtCount[Number];
    auto Ratio = [&](double CountPrice::*Data) {
      auto With = [&](double CountPrice::*Stalls) {
        return (Own.*Data + Own.*Stalls + margin::CallCycles) /
               (Other.*Data + Other.*Stalls + margin::CallCycles);
      };
      // A count that keeps changing may gain by its mispredictions. What it
      // loses by them is in the mean.
      double Steady = With(&CountPrice::ReloadStalls);
      if (!Use.countVaries())
        return Steady;
      return std::clamp(With(&CountPrice::EntryStalls),
                        Ours.HasCarries ? Steady / margin::SteadyCount : 0,
                        Steady);
    };
    bool BranchesOnData = !Theirs.HasVectors && Other.Quiet < Other.Steady;
    double Worst = std::max({Ratio(&CountPrice::Steady),
                             Ratio(&CountPrice::Quiet) /
                                 (BranchesOnData ? margin::QuietBranches : 1),
                             Ratio(&CountPrice::Hardest) / margin::HardData});
    Worst *= Theirs.HasVectors ? 1 : margin::UnlikeCode;
    return Comparison{Use.Counts[Number], Ratio(&CountPrice::Cycles), Worst};
  });
}

static bool isBehind(const Comparison &C) {
  return C.Worst > margin::ToleratedLoss;
}

/// A number whose multiples are the only counts at which we fall behind again
/// after having been ahead, and at none of which we gain much. Or else 0.
static uint64_t stepOfRival(ArrayRef<Comparison> All) {
  constexpr uint64_t LeastStep = 16;
  uint64_t Step = 0;
  for (const Comparison &C :
       All.drop_until([](auto &Some) { return Some.Worst < 1; }))
    if (isBehind(C))
      Step = std::gcd(Step, C.At.Count);
  Step &= -Step;
  bool LosesLittle = Step >= LeastStep && all_of(All, [&](const Comparison &C) {
                       return C.At.Count % Step || C.Usual > margin::ClearGain;
                     });
  return LosesLittle ? Step : 0;
}

std::optional<CountRange> countsAhead(SmallVector<Comparison, 0> All) {
  stable_sort(All, [](auto &X, auto &Y) { return X.At.Count < Y.At.Count; });
  uint64_t Step = stepOfRival(All);
  // If our main loop is the slower, long counts lose whatever their remainder.
  bool IsOpenEnded = !Step || All.back().Worst <= margin::Draw;
  erase_if(All,
           [&](const Comparison &C) { return Step && C.At.Count % Step == 0; });
  ArrayRef<Comparison> Best;
  double BestGain = 0;
  for (ArrayRef<Comparison> Left = All;
       !(Left = Left.drop_while(isBehind)).empty();) {
    ArrayRef<Comparison> Run = Left.take_until(isBehind);
    Left = Left.drop_front(Run.size());
    double Gain = 0;
    for (const Comparison &C : Run)
      Gain -= C.At.Weight * portable::log2(C.Usual);
    if (Best.empty() || Gain > BestGain) {
      Best = Run;
      BestGain = Gain;
    }
  }
  // With a test at an end, that may as well leave out what is only a draw.
  if (!Best.empty() &&
      (Best.begin() != All.begin() || Best.front().Worst > margin::Draw))
    Best = Best.drop_while([](const Comparison &C) {
      return C.Worst > 1 && C.Usual > margin::ClearGain;
    });
  while (!Best.empty() && Best.back().Usual > margin::Draw)
    Best = Best.drop_back();
  if (Best.empty())
    return std::nullopt;
  return CountRange{Best.begin() == All.begin() ? 0 : Best.front().At.Count,
                    IsOpenEnded && Best.end() == All.end()
                        ? UINT64_MAX
                        : Best.back().At.Count,
                    Step};
}

Estimate sharedPrice(const Estimate &Ours, CountRange Taken,
                     const Estimate &Theirs, const Surroundings &Use,
                     const Profile &Cpu) {
  constexpr double TestCycles = 0.5;
  Estimate Both = Ours;
  if (Taken.isAll())
    return Both;
  double Declined = 0;
  for (const LikelyCount &Likely : Use.Counts)
    Declined += Taken.contains(Likely.Count) ? 0 : Likely.Weight;
  for (auto [Likely, Price, Other] :
       zip(Use.Counts, Both.AtCount, Theirs.AtCount)) {
    bool IsOurs = Taken.contains(Likely.Count);
    if (!IsOurs)
      Price = Other;
    Price.Cycles += TestCycles;
    Price.EntryStalls += Use.Unpredictability * Cpu.MispredictCycles *
                         (IsOurs ? Declined : 1 - Declined);
  }
  Both.summarize(Use.Counts);
  return Both;
}

} // namespace lanewise
