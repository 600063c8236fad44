#include "tune/Tuner.h"
#include "Findings.h"
#include "Statistics.h"
#include "tune/Shortlist.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"
#include <cmath>

using namespace llvm;
using namespace lanewise;

static constexpr unsigned Rematches = 3;

static double gainOver(const Costs &Old, const Costs &New) {
  return 1 - (New.usual() / Old.usual());
}

double TunedLoop::gainOf(const Trial &Other) const {
  return gainOver(Trials[0].Found, Other.Found);
}

static void say(const Twine &Step) { errs() << (Step + "\n").str(); }

namespace {

class Tuner {
public:
  Tuner(UserProgram &Program, PlanFile Start, const TuneRules &Rules)
      : Program(Program), Rules(Rules), Result{std::move(Start)} {}

  Expected<Tuning> run();

private:
  void dropStaleEntries(ArrayRef<SurveyedRegion> Compiled);
  std::string planOf(const SurveyedRegion &R) const;
  PlanFile withPlan(const RegionIdentity &R, StringRef Plan,
                    std::string Note = "") const;
  bool beatsNoise(const Costs &Old, const Costs &New) const;
  Expected<Costs> measureIncumbent(const RegionIdentity &R);
  Error screen(TunedLoop &Loop, const SurveyedRegion &R);
  Error confirm(TunedLoop &Loop);

  UserProgram &Program;
  const TuneRules &Rules;
  Tuning Result;
};

} // namespace

/// An entry for code that this build does not compile may be another build's.
void Tuner::dropStaleEntries(ArrayRef<SurveyedRegion> Compiled) {
  for (const PlanEntry &Entry : Result.Plans.entries())
    if (any_of(Compiled,
               [&](auto &R) { return Entry.belongsTo(R.Symbol, R.Source); }) &&
        none_of(Compiled,
                [&](auto &R) { return R.Fingerprint == Entry.Fingerprint; }))
      Result.Dropped.push_back(Entry);
  for (const PlanEntry &Entry : Result.Dropped)
    Result.Plans.erase(Entry.Fingerprint);
}

std::string Tuner::planOf(const SurveyedRegion &R) const {
  const PlanEntry *Entry = Result.Plans.find(R.Fingerprint);
  return Entry ? Entry->Plan : R.Chosen;
}

PlanFile Tuner::withPlan(const RegionIdentity &R, StringRef Plan,
                         std::string Note) const {
  PlanFile Plans = Result.Plans;
  if (Plan == DefaultName)
    Plans.erase(R.Fingerprint);
  else
    Plans.set({R.Fingerprint, Plan.str(), R.Symbol, R.Source, std::move(Note)});
  return Plans;
}

bool Tuner::beatsNoise(const Costs &Old, const Costs &New) const {
  if (!New.Failure.empty())
    return false;
  // Two medians of five runs differ by chance by up to the noise, at 95%
  // confidence. More runs narrow that.
  double Chance = std::max(Old.noise(), New.noise()) *
                  std::sqrt(5.0 / static_cast<double>(New.Values.size()));
  return gainOver(Old, New) > std::max(Rules.LeastGain, Chance);
}

Expected<Costs> Tuner::measureIncumbent(const RegionIdentity &R) {
  Expected<Costs> Found = Program.measure(Result.Plans, R);
  if (Found && !Found->Failure.empty())
    return createStringError(Found->Failure);
  return Found;
}

Error Tuner::screen(TunedLoop &Loop, const SurveyedRegion &R) {
  auto Add = [&](const std::string &Plan) {
    auto Forced = R.Candidates.find(Plan);
    const Predictions &Prices = Plan == DefaultName            ? R.AsChosen
                                : Forced == R.Candidates.end() ? Predictions()
                                                               : Forced->second;
    Trial &New = Loop.Trials.emplace_back(Trial{Plan});
    if (!Prices.empty())
      New.Predicted = Prices.at(0).Cycles * static_cast<double>(Loop.Entries);
  };
  if (Result.Plans.find(R.Fingerprint))
    Add(planOf(R));
  Add(DefaultName.str());
  for_each(shortlist(R, {planOf(R), R.Chosen}, Rules.Candidates), Add);

  for (auto [Number, Next] : enumerate(Loop.Trials)) {
    say(formatv("  measuring {0} ({1} of {2})", Next.Plan, Number + 1,
                Loop.Trials.size()));
    if (Error Failure =
            (Number == 0 ? measureIncumbent(R)
                         : Program.measure(withPlan(R, Next.Plan), R))
                .moveInto(Next.Found))
      return Failure;
    if (beatsNoise(Loop.Trials[0].Found, Next.Found) &&
        (!Loop.Challenger ||
         Next.Found.usual() < Loop.Trials[*Loop.Challenger].Found.usual()))
      Loop.Challenger = Number;
  }
  return Error::success();
}

Error Tuner::confirm(TunedLoop &Loop) {
  const RegionIdentity &R = Loop.Identity;
  const std::string &Plan = Loop.Trials[*Loop.Challenger].Plan;
  for (unsigned Round = 0; Round < Rematches; ++Round) {
    say(formatv("  confirming {0} ({1} of {2})", Plan, Round + 1, Rematches));
    Costs Old, New;
    // Each goes first in turn, so that a drift favours neither.
    for (bool IsOld : {Round % 2 == 0, Round % 2 != 0})
      if (Error Failure =
              IsOld ? measureIncumbent(R).moveInto(Old)
                    : Program.measure(withPlan(R, Plan), R).moveInto(New))
        return Failure;
    if (New.Failure.empty())
      Loop.Rematches.push_back(gainOver(Old, New));
    else
      Loop.Trials[*Loop.Challenger].Found = New;
    if (!beatsNoise(Old, New))
      return Error::success();
  }
  Loop.IsKept = true;
  Result.Plans = withPlan(
      R, Plan,
      formatv("{0} off the workload on {1}, against {2}",
              percent(median(Loop.Rematches)), sys::getHostCPUName(),
              Loop.Trials[0].Plan == DefaultName ? R.Chosen
                                                 : Loop.Trials[0].Plan));
  return Error::success();
}

Expected<Tuning> Tuner::run() {
  // Many busy loops have no plans, but pricing every loop in full would be
  // slow.
  constexpr size_t PricedForEachTuned = 8;
  say("building with probes, and counting the workload's loops");
  Expected<RunCounts> Counted = Program.count();
  if (!Counted)
    return Counted.takeError();
  say("pricing the candidates of the busiest");
  RunCounts Busy = busiest(*Counted, PricedForEachTuned * Rules.Loops);
  Expected<std::vector<SurveyedRegion>> Compiled = Program.price(Busy);
  if (!Compiled)
    return Compiled.takeError();
  dropStaleEntries(*Compiled);

  RegionsRun Ran(std::move(*Compiled), {std::move(Busy)});
  for (size_t Number : hottestFirst(Ran)) {
    if (Result.Loops.size() == Rules.Loops)
      break;
    const SurveyedRegion &R = Ran.regions()[Number];
    // Under a nest's own plan, the loops inside it do not run.
    if (any_of(seq(Ran.regions().size()), [&](size_t Outer) {
          return Ran.encloses(Outer, Number) &&
                 planOf(Ran.regions()[Outer]) != StockName;
        }))
      continue;
    say(headingOf(R));
    const RegionCounts &Counts = *Ran.countsOf(Number, 0);
    TunedLoop &Loop = Result.Loops.emplace_back(
        TunedLoop{R, Counts.entries(), Counts.meanCount()});
    if (Error Failure = screen(Loop, R))
      return Failure;
    if (Loop.Challenger)
      if (Error Failure = confirm(Loop))
        return Failure;
  }
  say("building with the result");
  if (Error Failure = Program.build(Result.Plans))
    return Failure;
  return std::move(Result);
}

Expected<Tuning> lanewise::tune(UserProgram &Program, PlanFile Start,
                                const TuneRules &Rules) {
  return Tuner(Program, std::move(Start), Rules).run();
}
