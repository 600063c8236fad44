#include "bench/Lineup.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace lanewise;
using Role = Entrant::Role;

bool PlanFilter::accepts(StringRef Plan) const {
  auto Matches = [&](StringRef Words) {
    return all_of(split(Words, '.'),
                  [&](StringRef Word) { return hasWord(Plan, Word); });
  };
  return (Wanted.empty() || any_of(Wanted, Matches)) &&
         none_of(Skipped, Matches);
}

bool Lineup::isCovered(size_t Region) const {
  return any_of(seq(Regions.size()), [&](size_t Other) {
    return !Regions[Other].Candidates.empty() &&
           (Other == Region || encloses(Other, Region) ||
            encloses(Region, Other));
  });
}

size_t Lineup::firstCopyOf(size_t Region) const {
  const SurveyedRegion &R = Regions[Region];
  for (auto [Number, Other] : enumerate(regions().take_front(Region)))
    if (R.Location && Other.Location == R.Location && Other.Kind == R.Kind &&
        runAlike(Number, Region) &&
        equal(make_first_range(Other.Candidates),
              make_first_range(R.Candidates)))
      return Number;
  return Region;
}

bool Lineup::changes(const Entrant &Who, size_t Region) const {
  return Who.Kind == Role::Plan && firstCopyOf(Region) == Who.Index;
}

std::vector<Entrant> Lineup::entrants(const PlanFilter &Filter,
                                      ArrayRef<std::string> Rivals) const {
  std::vector<Entrant> All{{Role::Scalar, ScalarName.str()},
                           {Role::Stock, StockName.str()},
                           {Role::Default, "default"}};
  for (auto [Number, Name] : enumerate(Rivals))
    All.push_back({Role::Rival, Name + "()", Number});
  auto Varied = filter_to_vector<4>(seq(Regions.size()), [&](size_t Number) {
    return !Regions[Number].Candidates.empty() && firstCopyOf(Number) == Number;
  });
  bool IsAlone = Varied.size() == 1;
  for (size_t Number : Varied)
    for (const std::string &Plan :
         make_first_range(Regions[Number].Candidates)) {
      bool IsBaseline = Plan == ScalarName || Plan == StockName;
      if (Filter.accepts(Plan) && !(IsAlone && IsBaseline))
        All.push_back({Role::Plan,
                       IsAlone ? Plan : Plan + "@" + utostr(Number + 1), Number,
                       Plan});
    }
  return All;
}

StringRef Lineup::planIn(const Entrant &Who, size_t Region) const {
  if (Who.Kind == Role::Scalar)
    return ScalarName;
  // Under a nest's own plan, the loops inside it would not run.
  if (Who.Kind == Role::Stock || any_of(seq(Regions.size()), [&](size_t Inner) {
        return encloses(Region, Inner) && changes(Who, Inner);
      }))
    return StockName;
  return changes(Who, Region) ? Who.Plan : Regions[Region].Chosen;
}

PlanFile Lineup::pinsFor(const Entrant &Who) const {
  PlanFile Pins;
  for (auto [Number, R] : enumerate(Regions))
    if (changes(Who, Number) || planIn(Who, Number) != R.Chosen)
      Pins.set({R.Fingerprint, planIn(Who, Number).str(), R.Symbol});
  return Pins;
}

/// A nest that is left to LLVM is priced by the regions in it, since they may
/// take other plans than they did when the nest was priced.
bool Lineup::speaksForItsLoops(const Entrant &Who, size_t Region) const {
  return !Regions[Region].Candidates.empty() &&
         (planIn(Who, Region) != StockName ||
          none_of(seq(Regions.size()), [&](size_t Inner) {
            return encloses(Region, Inner) &&
                   !Regions[Inner].Candidates.empty();
          }));
}

std::optional<Prediction> Lineup::predict(const Entrant &Who,
                                          size_t Run) const {
  if (Who.Kind == Role::Rival)
    return std::nullopt;
  std::optional<Prediction> Total;
  double Largest = 0;
  for (size_t Number : seq(Regions.size())) {
    const RegionCounts *Counts = countsOf(Number, Run);
    if (!Counts || !speaksForItsLoops(Who, Number) ||
        any_of(seq(Regions.size()), [&](size_t Outer) {
          return encloses(Outer, Number) && speaksForItsLoops(Who, Outer);
        }))
      continue;
    const SurveyedRegion &R = Regions[Number];
    const Predictions *Prices = &R.AsChosen;
    if (Who.Kind != Role::Default &&
        (Who.Kind != Role::Plan || changes(Who, Number))) {
      auto Forced = R.Candidates.find(planIn(Who, Number).str());
      Prices = Forced == R.Candidates.end() ? nullptr : &Forced->second;
    }
    if (!Prices || !Prices->contains(Run))
      return std::nullopt;
    const Prediction &Each = Prices->at(Run);
    double Cycles = Each.Cycles * static_cast<double>(Counts->entries());
    if (!Total)
      Total = {0, Each.Bottleneck};
    Total->Cycles += Cycles;
    if (Cycles > Largest)
      std::tie(Largest, Total->Bottleneck) = std::tie(Cycles, Each.Bottleneck);
  }
  return Total;
}
