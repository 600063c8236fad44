#include "tune/Times.h"
#include "Statistics.h"
#include "compat/Containers.h"

using namespace llvm;
using namespace lanewise;

static double instructionsOf(const RegionCounts &R) {
  return static_cast<double>(R.iterations()) * static_cast<double>(R.Size);
}

static double measuredTicks(const RegionCounts &R) {
  return static_cast<double>(R.Ticks - std::min(R.Ticks, R.IdleTicks));
}

/// Entries that are shorter than a reading of the counter hide behind it.
static bool isWellTimed(const RegionCounts &R) {
  return measuredTicks(R) > static_cast<double>(R.IdleTicks);
}

static double usualTicksPerInstruction(const RunCounts &All) {
  constexpr double WithoutEvidence = 0.25;
  std::vector<double> Rates;
  for (const RegionCounts &R : make_second_range(All))
    if (isWellTimed(R) && instructionsOf(R) > 0)
      Rates.push_back(measuredTicks(R) / instructionsOf(R));
  return Rates.empty() ? WithoutEvidence : median(Rates);
}

static double ticksOf(const RegionCounts &R, double PerInstruction) {
  if (isWellTimed(R))
    return measuredTicks(R);
  double Estimate = instructionsOf(R) * PerInstruction;
  return R.IdleTicks ? std::clamp(Estimate, measuredTicks(R),
                                  static_cast<double>(R.IdleTicks))
                     : Estimate;
}

/// \p R, and then the loops around it.
static SmallVector<const RegionCounts *> outwardsFrom(const RegionCounts &R,
                                                      const RunCounts &All) {
  SmallVector<const RegionCounts *> Chain;
  for (auto Next = All.find(R.Fingerprint); Next != All.end();
       Next = All.find(Next->second.Parent))
    Chain.push_back(&Next->second);
  return Chain;
}

RunShares lanewise::sharesOf(const RunCounts &All) {
  double Rate = usualTicksPerInstruction(All);
  auto TicksOf = [&](const RegionCounts &R) { return ticksOf(R, Rate); };
  double Total =
      std::max(1.0, sum_of(map_range(make_second_range(All), TicksOf), 0.0));
  RunShares Shares;
  for (const RegionCounts &R : make_second_range(All)) {
    double Own = Shares[R.Fingerprint].Own = TicksOf(R) / Total;
    for (const RegionCounts *Around : outwardsFrom(R, All))
      Shares[Around->Fingerprint].Whole += Own;
  }
  return Shares;
}

RunCounts lanewise::busiest(const RunCounts &All, const RunShares &Shares,
                            size_t Most) {
  struct Copies {
    double Share = 0;
    std::vector<const RegionCounts *> Regions;
  };
  std::map<uint64_t, Copies> OfOrigin;
  for (const RegionCounts &R : make_second_range(All)) {
    OfOrigin[R.Origin].Share += Shares.at(R.Fingerprint).Own;
    OfOrigin[R.Origin].Regions.push_back(&R);
  }
  auto Sorted = to_vector(make_pointer_range(make_second_range(OfOrigin)));
  stable_sort(Sorted, [](auto *X, auto *Y) { return X->Share > Y->Share; });
  RunCounts Some;
  for (const Copies *Busy : ArrayRef(Sorted).take_front(Most))
    for (const RegionCounts *Copy : Busy->Regions)
      for (const RegionCounts *R : outwardsFrom(*Copy, All))
        Some.emplace(R->Fingerprint, *R);
  return Some;
}
