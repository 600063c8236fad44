#include "tune/HotLoop.h"
#include "compat/Containers.h"

using namespace llvm;
using namespace lanewise;
using Copy = HotLoop::Copy;

bool Copy::offers(StringRef Plan) const {
  return Plan == DefaultName || Plan == StockName ||
         Candidates.contains(Plan.str());
}

std::string lanewise::planOf(const SurveyedRegion &R, const PlanFile &Plans) {
  const PlanEntry *Entry = Plans.find(R.Fingerprint);
  return Entry ? Entry->Plan : R.Chosen;
}

double HotLoop::share() const {
  return sum_of(map_range(Copies, [](const Copy &C) { return C.Share; }));
}

uint64_t HotLoop::entries() const {
  return sum_of(map_range(Copies, [](const Copy &C) { return C.Entries; }));
}

double HotLoop::meanCount() const {
  uint64_t Iterations =
      sum_of(map_range(Copies, [](const Copy &C) { return C.Iterations; }));
  return static_cast<double>(Iterations) / static_cast<double>(entries());
}

std::string HotLoop::nameOfPlan(const PlanFile &Plans) const {
  SmallVector<StringRef> Pinned;
  for (const Copy &C : Copies)
    if (const PlanEntry *Entry = Plans.find(C.Fingerprint))
      Pinned.push_back(Entry->Plan);
  if (Pinned.empty())
    return DefaultName.str();
  return all_equal(Pinned) ? Pinned.front().str() : "the plan file";
}

PlanFile HotLoop::withPlan(PlanFile Plans, StringRef Plan,
                           const std::string &Note) const {
  for (const Copy &C : Copies)
    if (Plan == DefaultName && !Plans.leavesOthersToLLVM())
      Plans.erase(C.Fingerprint);
    else if (C.offers(Plan))
      Plans.set({C.Fingerprint, Plan.str(), C.Symbol, C.Source, Note});
  return Plans;
}

static const Predictions *pricesWith(const Copy &C, const PlanFile &Plans) {
  const PlanEntry *Entry = Plans.find(C.Fingerprint);
  if (!Entry)
    return &C.AsChosen;
  auto Forced = C.Candidates.find(Entry->Plan);
  return Forced == C.Candidates.end() ? nullptr : &Forced->second;
}

std::optional<double> HotLoop::predictedWith(const PlanFile &Plans) const {
  double Cycles = 0;
  for (const Copy &C : Copies) {
    const Predictions *Prices = pricesWith(C, Plans);
    if (!Prices || Prices->empty())
      return std::nullopt;
    Cycles += Prices->begin()->second.Cycles * static_cast<double>(C.Entries);
  }
  return Cycles;
}

std::vector<HotLoop> lanewise::hottestFirst(const RegionsRun &Ran,
                                            const RunShares &Shares) {
  // A gain in a loop this much colder than the hottest would drown in the
  // noise.
  constexpr double Negligible = 0.01;
  std::map<uint64_t, HotLoop> OfOrigin;
  for (auto [Number, R] : enumerate(Ran.regions()))
    if (const RegionCounts &Counts = *Ran.countsOf(Number, 0); R.HasVectors)
      OfOrigin[Counts.Origin].Copies.push_back(
          {R, Number, Counts.entries(), Counts.iterations(),
           Shares.at(R.Fingerprint).Whole});
  std::vector<HotLoop> Hot;
  for (HotLoop &Loop : make_second_range(OfOrigin)) {
    stable_sort(Loop.Copies,
                [](const Copy &X, const Copy &Y) { return X.Share > Y.Share; });
    Hot.push_back(std::move(Loop));
  }
  stable_sort(Hot, [](auto &X, auto &Y) { return X.share() > Y.share(); });
  while (!Hot.empty() && Hot.back().share() < Negligible * Hot.front().share())
    Hot.pop_back();
  return Hot;
}
