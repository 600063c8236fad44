#include "search/Replay.h"

using namespace llvm;

namespace lanewise {

SmallVector<Sighting, 0>
sightingsOf(ArrayRef<RunCounts> Runs, uint64_t Print, const Loop *L,
            const DenseMap<const Loop *, uint64_t> &Prints) {
  SmallVector<Sighting, 0> All;
  for (auto [Number, Run] : enumerate(Runs)) {
    auto Own = Run.find(Print);
    if (Own == Run.end())
      continue;
    Sighting &Seen = All.emplace_back(Sighting{Number, &Own->second});
    for (const Loop *Inner :
         L ? L->getLoopsInPreorder() : SmallVector<const Loop *, 4>())
      if (auto Found = Run.find(Prints.lookup(Inner));
          Inner != L && Found != Run.end())
        Seen.InnerTrips.emplace_back(Inner,
                                     std::llround(Found->second.meanCount()));
  }
  return All;
}

/// The chance that a count is drawn afresh, from how often it changed.
static double unpredictability(const RegionCounts &Counts,
                               ArrayRef<LikelyCount> Shares) {
  double SameByChance = 0;
  for (LikelyCount Share : Shares)
    SameByChance += Share.Weight * Share.Weight;
  return Shares.size() == 1
             ? 0
             : std::min(1.0, static_cast<double>(Counts.Changes) /
                                 static_cast<double>(Counts.entries()) /
                                 (1 - SameByChance));
}

/// A scenario gives each inner count the value of the outer one, \p Wanted. So
/// it is given counts that are off by the difference.
static SmallVector<InnerCount, 2> innerCountsFor(const Analyses &A,
                                                 const Proposals &All,
                                                 const Sighting &Seen,
                                                 uint64_t Wanted) {
  SmallVector<InnerCount, 2> Shifted;
  for (auto [L, Trips] : Seen.InnerTrips) {
    const auto *Kept = find_if(All.InnerCounts,
                               [&](InnerCount Inner) { return Inner.Of == L; });
    const SCEV *Count =
        Kept == All.InnerCounts.end()
            ? A.SE.getTripCountFromExitCount(A.SE.getBackedgeTakenCount(L),
                                             A.indexType(), L)
            : Kept->Count;
    if (Count && !isa<SCEVCouldNotCompute>(Count))
      Shifted.push_back(
          {L, A.SE.getAddExpr(
                  A.SE.getNoopOrZeroExtend(Count, A.indexType()),
                  A.constant(static_cast<int64_t>(
                      A.Observed.tripsOf(L).value_or(Wanted) - Trips)))});
  }
  return Shifted;
}

Replay::Replay(const Analyses &A, const Region &R, const Proposals &All,
               Surroundings Expected, const Sighting &Seen,
               std::vector<Scenario> &Cases)
    : Run(Seen.Run), Use(std::move(Expected)) {
  constexpr double LongestCount = 1 << 24;
  // Inner loops that are neither kept nor unrolled are flattened.
  double Flattened = 1;
  for (auto [L, Trips] : Seen.InnerTrips)
    if (All.InnerCounts.empty() && !A.SE.getSmallConstantTripCount(L))
      Flattened *= static_cast<double>(Trips);

  Use.Counts.clear();
  auto Total = static_cast<double>(Seen.Counts->entries());
  for (RegionCounts::Bucket Some : Seen.Counts->Buckets) {
    if (!Some.Entries)
      continue;
    auto Entries = static_cast<double>(Some.Entries);
    double Mean = Flattened * static_cast<double>(Some.Iterations) / Entries;
    uint64_t Count = std::llround(std::clamp(Mean, 1.0, LongestCount));
    Use.Counts.push_back({Count, Entries / Total});
    Stretch.push_back(std::max(1.0, Mean / LongestCount));
    Scenarios.push_back(Cases
                            .emplace_back(A, R, All.Count,
                                          innerCountsFor(A, All, Seen, Count),
                                          Count)
                            .seeds());
  }
  Use.Unpredictability = unpredictability(*Seen.Counts, Use.Counts);
}

RunPrice Replay::priceOf(const Estimate &Ours, CountRange Taken,
                         const Estimate &Theirs) const {
  double Cycles = 0;
  const Estimate *Taker = &Ours;
  for (auto [Number, Likely] : enumerate(Use.Counts)) {
    Taker = Taken.contains(Likely.Count) ? &Ours : &Theirs;
    if (!Taker->IsReliable)
      return {Run};
    const CountPrice &Price = Taker->AtCount[Number];
    Cycles +=
        Likely.Weight * ((Stretch[Number] * Price.Cycles) + Price.EntryStalls);
  }
  return {Run, Cycles, Taker->Bottleneck};
}

} // namespace lanewise
