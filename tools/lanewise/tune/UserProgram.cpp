#include "tune/UserProgram.h"
#include "OutputFile.h"
#include "Statistics.h"
#include "search/Options.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

using namespace llvm;
using namespace lanewise;

static constexpr StringLiteral Shell = "/bin/sh";
static constexpr StringLiteral RebuildAdvice =
    "the build command must compile the sources every time, as 'make -B' does, "
    "with lanewise-cc or the plugin, at -O2 or -O3";

double Costs::usual() const { return median(Values); }

double Costs::noise() const { return spread(Values); }

Expected<Completion> UserProgram::runBuild(const PlanFile &Plans,
                                           const std::string &More) {
  std::string PlansPath = Scratch.newPath("json");
  if (!SurveyPath.empty())
    std::ignore = sys::fs::remove(SurveyPath);
  SurveyPath = Scratch.newPath("survey");
  if (Error Failure = joinErrors(writeFile(PlansPath, Plans.text()),
                                 writeFile(SurveyPath, "")))
    return Failure;
  BuildOptions = Options::item("plans", PlansPath) + " " +
                 Options::item("survey", SurveyPath) + " " + More;
  // A compiler cache would hide the compilations, or fill up with trials.
  // sccache cannot be turned off, but each build's options are its own.
  return runProgram(
      {.Line = {Shell.str(), "-c", "--", Rules.Build},
       .Options = BuildOptions,
       .Variables = {"CCACHE_DISABLE=1",
                     "SCCACHE_C_CUSTOM_CACHE_BUSTER=" + BuildOptions},
       .OwnsGroup = true});
}

Error UserProgram::buildOrFail(const PlanFile &Plans, const std::string &More) {
  Expected<Completion> Done = runBuild(Plans, More);
  if (!Done)
    return Done.takeError();
  return Done->Failure.empty()
             ? Error::success()
             : createStringError("the build " + Done->describeFailure());
}

Error UserProgram::build(const PlanFile &Plans) {
  return buildOrFail(Plans, "");
}

Expected<Completion> UserProgram::runWorkload(unsigned Timeout) {
  return runProgram({.Line = {Shell.str(), "-c", "--", Rules.Workload},
                     .Options = BuildOptions,
                     .Timeout = Timeout,
                     .OwnsGroup = true});
}

Expected<RunCounts> UserProgram::count() {
  std::string Path = Scratch.newPath("counts");
  if (Error Failure = writeFile(Path, ""))
    return Failure;
  if (Error Failure = buildOrFail({}, Options::item("probe", Path)))
    return Failure;
  // Probes and scalar code are slow, so no time limit suits this run.
  Expected<Completion> Done = runWorkload(/*Timeout=*/0);
  if (!Done)
    return Done.takeError();
  if (!Done->Failure.empty())
    return createStringError("the workload " + Done->describeFailure());
  Expected<std::vector<RunCounts>> Runs = readCounts(Path);
  if (!Runs)
    return Runs.takeError();
  if (Runs->empty())
    return createStringError(
        "the workload ran no loop that Lanewise compiled; " + RebuildAdvice +
        ", and the program must end by exit() or by returning from main()");
  return std::move(Runs->front());
}

Expected<std::vector<SurveyedRegion>>
UserProgram::price(const RunCounts &Counts) {
  std::string Path = Scratch.newPath("counts");
  if (Error Failure = writeFile(Path, serialize(Counts)))
    return Failure;
  if (Error Failure = buildOrFail({}, Options::item("counts", Path)))
    return Failure;
  Expected<std::vector<SurveyedRegion>> Regions = readSurvey(SurveyPath);
  if (Regions && Regions->empty())
    return createStringError("the second build compiled no loop; " +
                             RebuildAdvice);
  return Regions;
}

/// Takes the last word that is a number out of \p Output.
static std::optional<double> takeCost(std::string &Output) {
  SmallVector<StringRef> Words;
  SplitString(Output, Words);
  for (StringRef Word : reverse(Words))
    if (double Cost = 0; to_float(Word, Cost)) {
      Output.erase(Word.data() - Output.data(), Word.size());
      return std::isfinite(Cost) && Cost > 0 ? std::optional(Cost)
                                             : std::nullopt;
    }
  return std::nullopt;
}

Expected<Costs> UserProgram::runSeveralTimes() {
  constexpr double Patience = 10;
  bool IsFirstBuild = !ExpectedOutput;
  Costs Found;
  double Longest = 1;
  // The first run fills the caches of the file system, and does not count.
  for (unsigned Run = 0; Run <= Rules.Runs; ++Run) {
    Expected<Completion> Done = runWorkload(Rules.Timeout);
    if (!Done)
      return Done.takeError();
    if (!Done->Failure.empty())
      return Costs{"the workload " + Done->describeFailure()};
    std::optional<double> Cost =
        Rules.ReadsCost ? takeCost(Done->Output) : Done->Seconds;
    if (!Cost)
      return Costs{"the workload did not print a positive number last"};
    if (!ExpectedOutput)
      ExpectedOutput = Done->Output;
    if (Rules.ComparesOutput && Done->Output != *ExpectedOutput) {
      if (!IsFirstBuild)
        return Costs{"the workload printed something else; if it may, add "
                     "--ignore-output"};
      Rules.ComparesOutput = false;
    }
    if (Run > 0)
      Found.Values.push_back(*Cost);
    Longest = std::max(Longest, Done->Seconds);
  }
  if (!Rules.Timeout)
    Rules.Timeout = static_cast<unsigned>(std::ceil(Patience * Longest));
  return Found;
}

Expected<Costs> UserProgram::measure(const PlanFile &Plans,
                                     const RegionIdentity &Changed) {
  Expected<Completion> Done = runBuild(Plans, "");
  if (!Done)
    return Done.takeError();
  if (!Done->Failure.empty())
    return Costs{"the build " + Done->describeFailure()};
  Expected<std::vector<SurveyedRegion>> Regions = readSurvey(SurveyPath);
  if (!Regions)
    return Regions.takeError();
  if (none_of(*Regions, [&](const SurveyedRegion &R) {
        return R.Fingerprint == Changed.Fingerprint;
      }))
    return createStringError("the build did not compile '" + Changed.Source +
                             "' as before; " + RebuildAdvice);
  return runSeveralTimes();
}
