#include "tune/Shortlist.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace lanewise;

/// Strategies and lanes.
static StringRef familyOf(StringRef Plan) { return Plan.rsplit(".x").first; }

/// Up to the tail, and so without the extras.
static StringRef coreOf(StringRef Plan) {
  while (is_contained({"short", "last", "prefetch"}, Plan.rsplit('.').second))
    Plan = Plan.rsplit('.').first;
  return Plan;
}

static bool isUntried(StringRef Plan, const HotLoop &Loop,
                      const PlanFile &Current) {
  return all_of(std::array{Current, PlanFile()}, [&](const PlanFile &Tried) {
    return any_of(Loop.Copies, [&](const HotLoop::Copy &C) {
      return C.offers(Plan) && planOf(C, Tried) != Plan;
    });
  });
}

/// With the model's cycles for each.
static std::map<std::string, double> untriedPlans(const HotLoop &Loop,
                                                  const PlanFile &Current) {
  constexpr double Unpriced = 1e30;
  std::map<std::string, double> Plans{{StockName.str(), Unpriced}};
  for (const HotLoop::Copy &C : Loop.Copies)
    for (const std::string &Plan : make_first_range(C.Candidates))
      Plans.emplace(Plan, Unpriced);
  std::erase_if(
      Plans, [&](auto &Plan) { return !isUntried(Plan.first, Loop, Current); });
  for (auto &[Plan, Cycles] : Plans)
    Cycles = Loop.predictedWith(Loop.withPlan(Current, Plan)).value_or(Cycles);
  return Plans;
}

std::vector<std::string>
lanewise::shortlist(const HotLoop &Loop, const PlanFile &Current, size_t Most) {
  // Plans of one family tend to be mispriced together, so each that is taken
  // counts against the others. One that differs only in extras comes last.
  constexpr double Surcharge = 0.15;
  std::map<std::string, double> Left = untriedPlans(Loop, Current);
  std::vector<std::string> Taken;
  if (Left.erase(StockName.str()))
    Taken.push_back(StockName.str());
  StringMap<unsigned> OfFamily;
  auto Rank = [&](const auto &Priced) {
    const auto &[Plan, Cycles] = Priced;
    return std::tuple(is_contained(map_range(Taken, coreOf), coreOf(Plan)),
                      Cycles *
                          (1 + (Surcharge * OfFamily.lookup(familyOf(Plan)))),
                      count(Plan, '.'));
  };
  while (Taken.size() < Most && !Left.empty()) {
    auto Best = std::ranges::min_element(Left, {}, Rank);
    ++OfFamily[familyOf(Best->first)];
    Taken.push_back(Best->first);
    Left.erase(Best);
  }
  return Taken;
}
