#include "tune/Shortlist.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace lanewise;

RunCounts lanewise::busiest(const RunCounts &All, size_t Most) {
  auto Sorted = to_vector(make_pointer_range(make_second_range(All)));
  auto Work = [](const RegionCounts *R) {
    return SaturatingMultiply(R->iterations(), R->Size);
  };
  stable_sort(Sorted, [&](auto *X, auto *Y) { return Work(X) > Work(Y); });
  RunCounts Some;
  for (const RegionCounts *Busy : ArrayRef(Sorted).take_front(Most))
    for (auto Next = All.find(Busy->Fingerprint); Next != All.end();
         Next = All.find(Next->second.Parent))
      Some.insert(*Next);
  return Some;
}

static std::optional<double> cyclesOf(const Predictions &Prices) {
  return Prices.empty() ? std::nullopt
                        : std::optional(Prices.begin()->second.Cycles);
}

std::vector<size_t> lanewise::hottestFirst(const RegionsRun &Ran) {
  // A gain in a loop this much colder than the hottest would drown in the
  // noise.
  constexpr double Negligible = 0.01;
  std::vector<std::pair<double, size_t>> Heat;
  for (auto [Number, R] : enumerate(Ran.regions())) {
    if (!R.HasVectors)
      continue;
    const RegionCounts &Counts = *Ran.countsOf(Number, 0);
    double Unmodelled =
        Counts.meanCount() * static_cast<double>(Counts.Size) / 4;
    double Each = cyclesOf(R.AsChosen)
                      .value_or(cyclesOf(R.Candidates.at(ScalarName.str()))
                                    .value_or(Unmodelled));
    Heat.emplace_back(Each * static_cast<double>(Counts.entries()), Number);
  }
  sort(Heat, std::greater());
  std::vector<size_t> Hot;
  for (auto [Cycles, Number] : Heat)
    if (Cycles >= Negligible * Heat.front().first)
      Hot.push_back(Number);
  return Hot;
}

/// Strategies and lanes.
static StringRef familyOf(StringRef Plan) { return Plan.rsplit(".x").first; }

/// Up to the tail, and so without the extras.
static StringRef coreOf(StringRef Plan) {
  while (is_contained({"short", "last", "prefetch"}, Plan.rsplit('.').second))
    Plan = Plan.rsplit('.').first;
  return Plan;
}

std::vector<std::string> lanewise::shortlist(const SurveyedRegion &R,
                                             ArrayRef<std::string> Excluded,
                                             size_t Most) {
  // Plans of one family tend to be mispriced together, so each that is taken
  // counts against the others. One that differs only in extras comes last.
  constexpr double Surcharge = 0.15, Unpriced = 1e30;
  std::vector<std::string> Left, Taken;
  for (const std::string &Plan : make_first_range(R.Candidates))
    if (!is_contained(Excluded, Plan))
      (Plan == StockName ? Taken : Left).push_back(Plan);
  StringMap<unsigned> OfFamily;
  auto Rank = [&](const std::string &Plan) {
    return std::tuple(is_contained(map_range(Taken, coreOf), coreOf(Plan)),
                      cyclesOf(R.Candidates.at(Plan)).value_or(Unpriced) *
                          (1 + (Surcharge * OfFamily.lookup(familyOf(Plan)))),
                      count(Plan, '.'));
  };
  while (Taken.size() < Most && !Left.empty()) {
    auto Best = std::ranges::min_element(Left, {}, Rank);
    ++OfFamily[familyOf(*Best)];
    Taken.push_back(*Best);
    Left.erase(Best);
  }
  return Taken;
}
