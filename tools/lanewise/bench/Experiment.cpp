#include "bench/Experiment.h"
#include "Clang.h"
#include "OutputFile.h"
#include "Process.h"
#include "search/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;
using namespace lanewise;
using Role = Entrant::Role;

namespace {

struct Built {
  Entrant Who;
  std::string Library;
  /// Why there is no library.
  std::string Failure;
};

class Experiment {
public:
  Experiment(const SubjectRequest &Asked, const ExperimentRules &Rules,
             ArrayRef<Point> Points, Progress &Shown)
      : Asked(Asked), Rules(Rules), Points(Points), Shown(Shown),
        Errors(Points.size()) {}

  Error run(size_t AllPoints, BenchResults &Results);

private:
  Expected<std::string> compile(StringRef Bitcode, ArrayRef<std::string> Flags,
                                std::string Options = "");
  Expected<std::vector<SurveyedRegion>>
  compileWithSurvey(const PlanFile &Pins, const std::string &More,
                    std::string &Library);
  Expected<RunCounts> countRuns(size_t Number, unsigned Runs);
  Expected<std::vector<RunCounts>> countAll();
  Error build(Built &One);
  Error buildAll();
  Expected<PointResult> measure(size_t Number,
                                function_ref<void(double)> Report);

  const SubjectRequest &Asked;
  const ExperimentRules &Rules;
  ArrayRef<Point> Points;
  Progress &Shown;
  ScratchDirectory Scratch;
  Subject Code;
  RunRules Running;
  std::string PluginFlag, Probed, ProbePath, DefaultLibrary;
  /// For each point, why scalar code failed there.
  std::vector<std::string> Errors;
  std::set<std::string> AskedFor;
  std::optional<Lineup> Field;
  std::vector<Built> Builds;
};

} // namespace

Expected<std::string> Experiment::compile(StringRef Bitcode,
                                          ArrayRef<std::string> Flags,
                                          std::string Options) {
  std::string Library = Scratch.newPath("so");
  Invocation Command{Code.LinkLine, std::move(Options)};
  // The libraries among the user's flags must come after the code.
  Command.Line.insert(Command.Line.begin() + 1, Bitcode.str());
  append_range(Command.Line, Flags);
  append_values(Command.Line, "-o", Library);
  Expected<Completion> Done = runProgram(Command);
  if (!Done)
    return Done.takeError();
  if (!Done->Failure.empty())
    return createStringError("clang " + Done->describeFailure());
  return Library;
}

Expected<std::vector<SurveyedRegion>>
Experiment::compileWithSurvey(const PlanFile &Pins, const std::string &More,
                              std::string &Library) {
  std::string Plans = Scratch.newPath("json"),
              Survey = Scratch.newPath("survey");
  if (Error Failure =
          joinErrors(writeFile(Plans, Pins.text()), writeFile(Survey, "")))
    return Failure;
  std::string All = Options::item("plans", Plans) + " " +
                    Options::item("survey", Survey) + " " + More;
  if (Error Failure = compile(Code.Bitcode, PluginFlag, All).moveInto(Library))
    return Failure;
  return readSurvey(Survey);
}

Expected<RunCounts> Experiment::countRuns(size_t Number, unsigned Runs) {
  if (Error Failure = writeFile(ProbePath, ""))
    return Failure;
  Expected<Rehearsal> Tried =
      rehearse(Probed, Points[Number].Values, Running, Runs,
               /*IsFenced=*/Code.Generated.has_value());
  if (!Tried)
    return Tried.takeError();
  AskedFor.merge(Tried->Asked);
  if (Tried->Overrun)
    Errors[Number] = formatv("scalar code runs past the end of '{0}'; say how "
                             "long it must be, as in --size '{0}=2*N+1'",
                             Code.Generated->Buffers[*Tried->Overrun]);
  else if (Tried->Ending.State != Status::Ok)
    Errors[Number] = "scalar code fails: " + Tried->Ending.Detail;
  Expected<std::vector<RunCounts>> Counted = readCounts(ProbePath);
  if (!Counted)
    return Counted.takeError();
  return Counted->empty() ? RunCounts() : std::move(Counted->front());
}

/// Of each point's second run(): the first may leave other data than it found,
/// and setup() may call the function too.
Expected<std::vector<RunCounts>> Experiment::countAll() {
  ProbePath = Scratch.newPath("counts");
  std::string NoPlans = Scratch.newPath("json");
  if (Error Failure = writeFile(NoPlans, PlanFile().text()))
    return Failure;
  if (Error Failure =
          compile(Code.Bitcode,
                  {PluginFlag, "-fno-vectorize", "-fno-slp-vectorize"},
                  Options::item("plans", NoPlans) + " " +
                      Options::item("probe", ProbePath))
              .moveInto(Probed))
    return Failure;
  std::vector<RunCounts> Runs(Points.size());
  for (size_t Number : seq(Points.size())) {
    Shown.update(formatv("counting iterations: point {0} of {1}", Number + 1,
                         Points.size()));
    RunCounts Once, Twice;
    if (Error Failure = countRuns(Number, 1).moveInto(Once))
      return Failure;
    if (!Errors[Number].empty())
      continue;
    if (Error Failure = countRuns(Number, 2).moveInto(Twice))
      return Failure;
    Runs[Number] = since(Once, std::move(Twice));
  }
  return Runs;
}

Error Experiment::build(Built &One) {
  switch (One.Who.Kind) {
  case Role::Scalar:
    return compile(Code.Bitcode, {"-fno-vectorize", "-fno-slp-vectorize"})
        .moveInto(One.Library);
  case Role::Stock:
    return compile(Code.Bitcode, {}).moveInto(One.Library);
  case Role::Rival:
    return compile(Code.RivalBitcodes[One.Who.Index], {}).moveInto(One.Library);
  case Role::Default:
    One.Library = DefaultLibrary;
    return Error::success();
  case Role::Plan:
    break;
  }
  auto Surveyed = compileWithSurvey(Field->pinsFor(One.Who), "", One.Library);
  if (!Surveyed)
    return Surveyed.takeError();
  if (none_of(*Surveyed, [&](const SurveyedRegion &R) {
        return R.Fingerprint == Field->regions()[One.Who.Index].Fingerprint &&
               R.Chosen == One.Who.Plan;
      }))
    return createStringError(
        "the plugin priced this plan, but did not take it when told to");
  return Error::success();
}

Error Experiment::buildAll() {
  for (Entrant &Who : Field->entrants(Rules.Filter, Asked.Rivals))
    Builds.push_back({std::move(Who)});
  if (!Rules.Filter.Wanted.empty() &&
      none_of(Field->regions(), [&](const SurveyedRegion &R) {
        return any_of(make_first_range(R.Candidates), [&](StringRef Plan) {
          return Rules.Filter.accepts(Plan);
        });
      }))
    Shown.announce("lanewise: warning: no plan has the words of --plans");
  constexpr size_t Many = 200;
  bool CouldSkip = Builds.size() > Many && Rules.Filter.Skipped.empty();
  Shown.announce(formatv(
      "building and timing {0} candidates{1}{2}{3}", Builds.size(),
      Points[0].Macros.empty() ? "" : " with ", join(Points[0].Macros, " "),
      CouldSkip ? "; --skip short,last,prefetch leaves far fewer" : ""));
  std::atomic<size_t> Done = 0;
  // Its threads have ended before the next fork.
  DefaultThreadPool Pool(hardware_concurrency(Rules.Jobs));
  for (Built &One : Builds)
    Pool.async([&] {
      if (Error Failure = build(One))
        One.Failure = toString(std::move(Failure));
      Shown.update(formatv("built {0} of {1}", ++Done, Builds.size()));
    });
  Pool.wait();
  if (Error Stop = checkInterrupt())
    return Stop;
  return Builds[0].Failure.empty() ? Error::success()
                                   : createStringError(Builds[0].Failure);
}

Expected<PointResult> Experiment::measure(size_t Number,
                                          function_ref<void(double)> Report) {
  PointResult Result{Points[Number], Errors[Number]};
  if (!Result.Error.empty())
    return Result;
  std::vector<std::string> Libraries;
  for (const Built &One : Builds) {
    if (One.Who.Kind == Role::Plan && !Field->countsOf(One.Who.Index, Number))
      continue;
    Result.Rows.push_back(
        {One.Who,
         {One.Failure.empty() ? Status::Ok : Status::Unbuilt, One.Failure},
         Field->predict(One.Who, Number)});
    if (One.Failure.empty())
      Libraries.push_back(One.Library);
  }
  Expected<Race> Timed =
      race(Libraries, Points[Number].Values, Running, Report);
  if (!Timed)
    return Timed.takeError();
  if (const RunOutcome &Scalar = Timed->Outcomes[0]; Scalar.State != Status::Ok)
    return PointResult{Points[Number], "scalar code fails: " + Scalar.Detail};

  Result.Gigahertz = Timed->Gigahertz;
  Result.AddsPerCycle = Timed->AddsPerCycle;
  auto Calls = static_cast<double>(Code.Generated ? Code.Generated->Calls : 1);
  auto Next = Timed->Outcomes.begin();
  for (PointResult::Row &One : Result.Rows) {
    if (One.isOk())
      One.Found = *Next++;
    One.Found.Nanoseconds /= Calls;
    for (std::optional<double> &Value : One.Found.Counted)
      if (Value)
        *Value /= Calls;
    if (One.Predicted)
      One.Predicted->Cycles /= Calls;
  }
  stable_sort(Result.Rows,
              [](const PointResult::Row &X, const PointResult::Row &Y) {
                return std::pair(!X.isOk(), X.Found.Nanoseconds) <
                       std::pair(!Y.isOk(), Y.Found.Nanoseconds);
              });
  for (auto [Index, R] : enumerate(Field->regions())) {
    const RegionCounts *Counts = Field->countsOf(Index, Number);
    Result.Regions.push_back(
        {R, Counts ? static_cast<double>(Counts->entries()) / Calls : 0,
         Counts ? Counts->meanCount() : 0, Field->isCovered(Index)});
  }
  return Result;
}

Error Experiment::run(size_t AllPoints, BenchResults &Results) {
  constexpr double LooseTolerance = 1e-4;
  if (Error Failure = findPlugin().moveInto(PluginFlag))
    return Failure;
  PluginFlag.insert(0, "-fpass-plugin=");
  if (Error Failure =
          Subject::prepare(Asked, Points[0].Macros, Scratch).moveInto(Code))
    return Failure;
  Running = {
      Rules.TimeoutSeconds, Rules.Milliseconds,
      Rules.Tolerance.value_or(Code.HasLooseFloats ? LooseTolerance : 0)};
  Results.Tolerance = std::max(Results.Tolerance, Running.Tolerance);
  if (Code.Generated) {
    Running.ResultNames = Code.Generated->Results;
    if (!Results.Inputs)
      Results.Inputs = Code.Generated->Inputs;
  }

  Expected<std::vector<RunCounts>> Runs = countAll();
  if (!Runs)
    return Runs.takeError();
  if (is_contained(Errors, "")) {
    for (const std::string &Name : make_first_range(Points[0].Values))
      if (!AskedFor.contains(Name))
        return createStringError(
            "the driver never asks for parameter(\"" + Name + "\", ...)" +
            (Asked.DriverPath.empty()
                 ? "; add --generate to ignore the file's own driver"
                 : ""));
    std::string Counts = Scratch.newPath("counts");
    if (Error Failure = writeFile(Counts, serialize(*Runs)))
      return Failure;
    Shown.update("pricing the candidates");
    auto Surveyed =
        compileWithSurvey({}, Options::item("counts", Counts), DefaultLibrary);
    if (!Surveyed)
      return Surveyed.takeError();
    if (!Surveyed->empty())
      Results.Profile = Surveyed->front().Profile;
    Field.emplace(std::move(*Surveyed), std::move(*Runs));
    if (Error Failure = buildAll())
      return Failure;
  }
  for (size_t Number : seq(Points.size())) {
    auto Report = [&](double Part) {
      Shown.update(formatv("timing point {0} of {1}: {2:P0}",
                           Results.Points.size() + 1, AllPoints, Part));
    };
    Report(0);
    Expected<PointResult> Found = measure(Number, Report);
    if (!Found)
      return Found.takeError();
    Results.Points.push_back(std::move(*Found));
  }
  return Error::success();
}

Error lanewise::runExperiment(const SubjectRequest &Asked,
                              const ExperimentRules &Rules,
                              ArrayRef<Point> Points, size_t AllPoints,
                              Progress &Shown, BenchResults &Results) {
  return Experiment(Asked, Rules, Points, Shown).run(AllPoints, Results);
}
