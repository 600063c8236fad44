#include "tune/Tuner.h"
#include "Findings.h"
#include "Statistics.h"
#include "tune/Shortlist.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace lanewise;

double TunedLoop::gainOf(const Trial &Other) const {
  return Other.Found.gainOver(Trials[0].Found);
}

std::string TunedLoop::heading() const {
  size_t More = Copies.size() - 1;
  return headingOf(Copies[0]) + (More ? formatv(", and {0} more {1}", More,
                                                More == 1 ? "copy" : "copies")
                                            .str()
                                      : "");
}

namespace {

class Tuner {
public:
  Tuner(UserProgram &Program, PlanFile Start, const TuneRules &Rules)
      : Program(Program), Rules(Rules), Result{std::move(Start)} {}

  Expected<Tuning> run();

private:
  void dropStaleEntries(ArrayRef<SurveyedRegion> Compiled);
  Expected<Costs> measureIncumbent(const HotLoop &Loop);
  Expected<Costs> measure(const HotLoop &Loop, StringRef Plan);
  Error screen(TunedLoop &Loop);
  Error confirm(TunedLoop &Loop);
  bool isBypassed(const HotLoop::Copy &Inner, const RegionsRun &Ran) const;
  Error tuneHottest(const RegionsRun &Ran, const RunShares &Shares);
  PlanFile onlyTuned() const;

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

Expected<Costs> Tuner::measureIncumbent(const HotLoop &Loop) {
  Expected<Costs> Found = Program.measure(Result.Plans, Loop.Copies[0]);
  if (Found && !Found->Failure.empty())
    return createStringError(Found->Failure);
  return Found;
}

Expected<Costs> Tuner::measure(const HotLoop &Loop, StringRef Plan) {
  return Program.measure(Loop.withPlan(Result.Plans, Plan), Loop.Copies[0]);
}

Error Tuner::screen(TunedLoop &Loop) {
  const PlanFile &Current = Result.Plans;
  std::vector<std::string> Rivals = shortlist(Loop, Current, Rules.Candidates);
  Loop.Trials.push_back(
      {Loop.nameOfPlan(Current), Loop.predictedWith(Current)});
  if (Loop.Trials[0].Plan != DefaultName)
    Rivals.insert(Rivals.begin(), DefaultName.str());
  for (const std::string &Plan : Rivals)
    Loop.Trials.push_back(
        {Plan, Loop.predictedWith(Loop.withPlan(Current, Plan))});

  for (auto [Number, Next] : enumerate(Loop.Trials)) {
    say(formatv("  measuring {0} ({1} of {2})", Next.Plan, Number + 1,
                Loop.Trials.size()));
    if (Error Failure =
            (Number == 0 ? measureIncumbent(Loop) : measure(Loop, Next.Plan))
                .moveInto(Next.Found))
      return Failure;
    if (Next.Found.beat(Loop.Trials[0].Found, Rules.LeastGain) &&
        (!Loop.Challenger ||
         Next.Found.usual() < Loop.Trials[*Loop.Challenger].Found.usual()))
      Loop.Challenger = Number;
  }
  return Error::success();
}

Error Tuner::confirm(TunedLoop &Loop) {
  const std::string &Plan = Loop.Trials[*Loop.Challenger].Plan;
  for (unsigned Round = 0; Round < Rematches; ++Round) {
    say(formatv("  confirming {0} ({1} of {2})", Plan, Round + 1, Rematches));
    Costs Old, New;
    // Each goes first in turn, so that a drift favours neither.
    for (bool IsOld : {Round % 2 == 0, Round % 2 != 0})
      if (Error Failure = IsOld ? measureIncumbent(Loop).moveInto(Old)
                                : measure(Loop, Plan).moveInto(New))
        return Failure;
    if (New.Failure.empty())
      Loop.Rematches.push_back(New.gainOver(Old));
    else
      Loop.Trials[*Loop.Challenger].Found = New;
    if (!New.beat(Old, Rules.LeastGain))
      return Error::success();
  }
  Loop.IsKept = true;
  Result.Plans = Loop.withPlan(
      Result.Plans, Plan,
      formatv("{0} off the workload on {1}, against {2}",
              percent(median(Loop.Rematches)), sys::getHostCPUName(),
              Loop.Trials[0].Plan == DefaultName ? Loop.Copies[0].Chosen
                                                 : Loop.Trials[0].Plan));
  return Error::success();
}

/// Under a nest's own plan, the loops inside it do not run.
bool Tuner::isBypassed(const HotLoop::Copy &Inner,
                       const RegionsRun &Ran) const {
  return any_of(seq(Ran.regions().size()), [&](size_t Outer) {
    return Ran.encloses(Outer, Inner.Number) &&
           planOf(Ran.regions()[Outer], Result.Plans) != StockName;
  });
}

Error Tuner::tuneHottest(const RegionsRun &Ran, const RunShares &Shares) {
  for (HotLoop &Hot : hottestFirst(Ran, Shares)) {
    if (Result.Loops.size() == Rules.Loops)
      break;
    erase_if(Hot.Copies, [&](auto &Copy) { return isBypassed(Copy, Ran); });
    if (Hot.Copies.empty())
      continue;
    TunedLoop &Loop = Result.Loops.emplace_back(TunedLoop{std::move(Hot)});
    say(Loop.heading());
    if (Error Failure = screen(Loop))
      return Failure;
    if (Loop.Challenger)
      if (Error Failure = confirm(Loop))
        return Failure;
  }
  return Error::success();
}

/// Whether the default stayed, and was measured to be ahead of LLVM's code.
static bool hasProvenDefault(const TunedLoop &Loop) {
  const Trial &Best = Loop.Trials[Loop.IsKept ? *Loop.Challenger : 0];
  return Best.Plan == DefaultName && any_of(Loop.Trials, [&](const Trial &One) {
           return One.Plan == StockName && Best.Found.beat(One.Found);
         });
}

PlanFile Tuner::onlyTuned() const {
  PlanFile Plans = Result.Plans;
  Plans.leaveOthersToLLVM();
  for (const TunedLoop &Loop : Result.Loops)
    if (hasProvenDefault(Loop))
      Plans = Loop.withPlan(std::move(Plans), DefaultName,
                            "ahead of stock on " + sys::getHostCPUName().str());
  return Plans;
}

Expected<Tuning> Tuner::run() {
  // Many busy loops have no plans, but pricing every loop in full would be
  // slow.
  constexpr size_t PricedForEachTuned = 8;
  say("building with probes, and timing the workload's loops");
  Expected<RunCounts> Counted = Program.count();
  if (!Counted)
    return Counted.takeError();
  say("pricing the candidates of the busiest");
  RunShares Shares = sharesOf(*Counted);
  RunCounts Busy = busiest(*Counted, Shares, PricedForEachTuned * Rules.Loops);
  Expected<std::vector<SurveyedRegion>> Compiled = Program.price(Busy);
  if (!Compiled)
    return Compiled.takeError();
  dropStaleEntries(*Compiled);
  if (Error Failure = tuneHottest({*Compiled, {std::move(Busy)}}, Shares))
    return Failure;
  if (Error Failure =
          keepUpWithClang(Program, Result.Plans, onlyTuned(), *Compiled)
              .moveInto(Result.AgainstClang))
    return Failure;
  say("building with the result");
  if (Error Failure = Program.build(Result.Plans))
    return Failure;
  return std::move(Result);
}

Expected<Tuning> lanewise::tune(UserProgram &Program, PlanFile Start,
                                const TuneRules &Rules) {
  return Tuner(Program, std::move(Start), Rules).run();
}
