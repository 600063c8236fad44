#include "tune/UserProgram.h"
#include "OutputFile.h"
#include "Statistics.h"
#include "search/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include <cmath>

using namespace llvm;
using namespace lanewise;

static constexpr StringLiteral Shell = "/bin/sh";
static constexpr StringLiteral RebuildAdvice =
    "the build command must compile the sources every time, as 'make -B' does, "
    "with lanewise-cc or the plugin, at -O2 or -O3";

void lanewise::say(const Twine &Step) { errs() << (Step + "\n").str(); }

double Costs::usual() const { return median(Values); }

double Costs::noise() const { return spread(Values); }

double Costs::gainOver(const Costs &Old) const {
  return 1 - (usual() / Old.usual());
}

bool Costs::beat(const Costs &Old, double LeastGain) const {
  if (!Failure.empty() || !Old.Failure.empty())
    return false;
  // Two medians of five runs differ by chance by up to the noise, at 95%
  // confidence. More runs narrow that.
  double Chance = std::max(Old.noise(), noise()) *
                  std::sqrt(5.0 / static_cast<double>(Values.size()));
  return gainOver(Old) > std::max(LeastGain, Chance);
}

/// Has clang and flang keep source positions, even in a build without -g. They
/// do so when asked for remarks, and no pass has this name. In the syntax of
/// these variables, # means quietly, and ^ puts a flag first.
static void trackLines(std::vector<std::string> &Variables) {
  auto Add = [&](const std::string &Name, StringRef Edits) {
    std::string Given = sys::Process::GetEnv(Name).value_or("");
    Variables.push_back(
        (Name + "=# " + Edits + " " + StringRef(Given).ltrim('#')).str());
  };
  Add("CCC_OVERRIDE_OPTIONS", "^--end-no-unused-arguments ^-Rpass=no-such-pass "
                              "^--start-no-unused-arguments");
  Add("FCC_OVERRIDE_OPTIONS", "^-Rpass=no-such-pass");
}

Expected<Completion> UserProgram::runBuild(const PlanFile &Plans,
                                           const std::string &More,
                                           bool TracksLines) {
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
  Invocation Build{
      .Line = {Shell.str(), "-c", "--", Rules.Build},
      .Options = BuildOptions,
      .Variables = {"CCACHE_DISABLE=1",
                    "SCCACHE_C_CUSTOM_CACHE_BUSTER=" + BuildOptions},
      .OwnsGroup = true};
  if (TracksLines)
    trackLines(Build.Variables);
  return runProgram(Build);
}

Error UserProgram::buildOrFail(const PlanFile &Plans, const std::string &More,
                               bool TracksLines) {
  Expected<Completion> Done = runBuild(Plans, More, TracksLines);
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
  if (Error Failure =
          buildOrFail({}, Options::item("probe", Path), /*TracksLines=*/true))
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
  if (Error Failure =
          buildOrFail({}, Options::item("counts", Path), /*TracksLines=*/true))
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

Expected<Costs> UserProgram::runSeveralTimes(unsigned Timeout) {
  constexpr double Patience = 10;
  bool IsFirstBuild = !ExpectedOutput;
  Costs Found;
  double Longest = 1;
  // The first run fills the caches of the file system, and does not count.
  for (unsigned Run = 0; Run <= Rules.Runs; ++Run) {
    Expected<Completion> Done = runWorkload(Timeout);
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
      Found.OutputDiffers = !IsFirstBuild;
      Rules.ComparesOutput = !IsFirstBuild;
    }
    if (Run > 0)
      Found.Values.push_back(*Cost);
    Longest = std::max(Longest, Done->Seconds);
  }
  if (!TrialTimeout)
    TrialTimeout = static_cast<unsigned>(std::ceil(Patience * Longest));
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
  Expected<Costs> Found = runSeveralTimes(TrialTimeout);
  if (Found && Found->OutputDiffers)
    return Costs{
        "the workload printed something else; if it may, add --ignore-output"};
  return Found;
}

Expected<Costs> UserProgram::measureWhole(const PlanFile *Plans) {
  Expected<Completion> Done =
      Plans ? runBuild(*Plans, "") : runBuild({}, "disable=all");
  if (!Done)
    return Done.takeError();
  if (!Done->Failure.empty())
    return Costs{"the build " + Done->describeFailure()};
  // Clang's code may well take ten times as long as the first build's.
  return runSeveralTimes(Rules.Timeout);
}
