// `lanewise bench`: checks and times every candidate for one function.
#include "Clang.h"
#include "CommandLine.h"
#include "Findings.h"
#include "Process.h"
#include "ReportOptions.h"
#include "Subcommands.h"
#include "Target.h"
#include "bench/DriverSupport.h"
#include "bench/Experiment.h"
#include "report/Pages.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace lanewise;

namespace {

struct BenchFlags {
  using Text = cl::opt<std::string>;
  using List = cl::list<std::string>;

  cl::SubCommand Command{"bench", "Check and time every plan for one function"};
  cl::sub In{Command};
  Text Path{In, cl::Positional,
            cl::desc("<C, C++ or IR file> [-- compiler flags]")};
  Text Function{"function", In, cl::value_desc("name"),
                cl::desc("The function to measure")};
  Text Driver{"driver", In, cl::value_desc("file"),
              cl::desc("A file with setup(), run() and check()")};
  cl::opt<bool> Generate{
      "generate", In,
      cl::desc("Make inputs even if the file has its own driver")};
  cl::opt<bool> PrintDriver{"print-driver", In,
                            cl::desc("Print a driver to start from, and stop")};
  List Set{"set", In, cl::value_desc("name=number"),
           cl::desc("Give a scalar or a driver's parameter a value")};
  List Sweep{
      "sweep", In, cl::value_desc("name=list"),
      cl::desc(
          "Measure at each value, as in 1..64, 8..64:8, 1..1024:x2 or 3,7")};
  List Random{"random", In, cl::value_desc("name=list"),
              cl::desc("Draw one of the values for each call")};
  List Define{"define", In, cl::value_desc("macro=list"),
              cl::desc("Compile again with each value of a macro")};
  List Size{"size", In, cl::value_desc("array=formula"),
            cl::desc("An array's length, as in 7*n+1")};
  List Values{"values", In, cl::value_desc("array=low..high"),
              cl::desc("The range of an array's elements")};
  List Type{"type", In, cl::value_desc("array=type"),
            cl::desc("The type of an array's elements, as in u8 or f32")};
  List Against{"against", In, cl::value_desc("function"),
               cl::desc("Also measure this function of the same type")};
  List Plans{"plans", In, cl::CommaSeparated, cl::value_desc("words"),
             cl::desc("Only the plans with these words, as in v8.masked,x1")};
  List Skip{"skip", In, cl::CommaSeparated, cl::value_desc("words"),
            cl::desc("Not the plans with these words")};
  Text CPU{"cpu", In, cl::init("native"), cl::value_desc("name"),
           cl::desc("The CPU to compile for (default: native)")};
  cl::opt<double> Milliseconds{
      "milliseconds", In, cl::init(10),
      cl::desc("For timing a candidate at a point (default: 10)")};
  cl::opt<double> Timeout{
      "timeout", In, cl::init(10),
      cl::desc("The CPU seconds after which a call has hung (default: 10)")};
  cl::opt<double> Tolerance{
      "tolerance", In,
      cl::desc("The relative error allowed in floats (default: 0, or 1e-4 with "
               "fast-math flags)")};
  cl::opt<unsigned> Jobs{
      "jobs", In,
      cl::desc("Compilers to run at once (default: one for each core)")};
  cl::opt<unsigned> Top{
      "top", In, cl::desc("Show this many plans at every point; 0 for all")};
  ReportOptions Report{Command};
};

} // namespace

/// Macros first, so that the points of one compilation follow each other.
static Expected<std::vector<Setting>> settingsOf(const BenchFlags &Given) {
  using Flag = Setting::Flag;
  std::vector<Setting> Settings;
  for (auto [From, Items] : {std::pair(Flag::Define, &Given.Define),
                             {Flag::Set, &Given.Set},
                             {Flag::Sweep, &Given.Sweep},
                             {Flag::Random, &Given.Random}})
    for (StringRef Item : *Items) {
      Expected<Setting> Next = Setting::parse(From, Item);
      if (!Next)
        return Next.takeError();
      Settings.push_back(std::move(*Next));
    }
  if (Settings.size() > DriverNotes::MostParameters)
    return createStringError(formatv("at most {0} names may be given values",
                                     DriverNotes::MostParameters));
  return Settings;
}

static Expected<SubjectRequest> requestOf(const BenchFlags &Given,
                                          Arguments Flags) {
  if (Given.Path.empty())
    return createStringError("no input file; see 'lanewise bench --help'");
  if (Given.Function.empty())
    return createStringError("no function given; add --function NAME");
  if (!Given.Driver.empty() && (Given.Generate || Given.PrintDriver))
    return createStringError(
        "--generate and --print-driver do not go with --driver");
  if (Error Failure =
          createTarget(Triple(sys::getProcessTriple()), Given.CPU).takeError())
    return Failure;
  Expected<ClangRequest> Compile =
      ClangRequest::read(std::vector<std::string>(Flags.begin(), Flags.end()));
  if (!Compile)
    return Compile.takeError();
  if (!Compile->Vectorize)
    return createStringError(
        "nothing to compare: the compiler flags turn vectorizing off");
  if (Compile->AsksForLowLevel)
    return createStringError(
        "nothing to compare: Lanewise runs only at -O2 and -O3");
  SubjectRequest Asked{Given.Path,
                       Given.Function,
                       Given.Driver,
                       Given.CPU,
                       Given.Generate || Given.PrintDriver,
                       {Flags.begin(), Flags.end()}};
  for (const std::string &Rival : Given.Against)
    if (!is_contained(Asked.Rivals, Rival))
      Asked.Rivals.push_back(Rival);
  Asked.Arrays = {{Given.Size.begin(), Given.Size.end()},
                  {Given.Values.begin(), Given.Values.end()},
                  {Given.Type.begin(), Given.Type.end()}};
  if (Error Failure = settingsOf(Given).moveInto(Asked.Settings))
    return Failure;
  return Asked;
}

static Expected<ExperimentRules> rulesOf(const BenchFlags &Given) {
  constexpr double Most = 1e6;
  for (const auto *Amount : {&Given.Milliseconds, &Given.Timeout})
    if (double Value = *Amount; std::isnan(Value) || Value <= 0 || Value > Most)
      return createStringError("--" + Amount->ArgStr +
                               " must be above 0, and at most a million");
  if (std::isnan(Given.Tolerance.getValue()) || Given.Tolerance < 0 ||
      Given.Tolerance > 1)
    return createStringError("--tolerance must be from 0 to 1");
  ExperimentRules Rules{
      {}, Given.Timeout, Given.Milliseconds, std::nullopt, Given.Jobs};
  if (Given.Tolerance.getNumOccurrences())
    Rules.Tolerance = Given.Tolerance;
  for (auto [Items, Into] : {std::pair(&Given.Plans, &Rules.Filter.Wanted),
                             {&Given.Skip, &Rules.Filter.Skipped}})
    for (StringRef Words : *Items)
      if (Error Failure =
              PlanPattern::parse(Into->emplace_back(Words.trim().lower()))
                  .takeError())
        return Failure;
  return Rules;
}

static Error printDriver(const SubjectRequest &Asked, const Point &First,
                         const ReportOptions &Report) {
  Expected<std::string> Text = draftDriver(Asked, First.Macros);
  return Text ? Report.writeText(*Text) : Text.takeError();
}

static Error writeReport(const BenchFlags &Given, const SubjectRequest &Asked,
                         const BenchResults &Results) {
  if (!Given.Report.wantsText())
    return Given.Report.write(reportOf("bench", toJson(Asked, Results)),
                              benchPage);
  std::string Text;
  raw_string_ostream OS(Text);
  printText(Asked, Results,
            Given.Top.getNumOccurrences() ? std::optional<unsigned>(Given.Top)
                                          : std::nullopt,
            OS);
  return Given.Report.writeText(Text);
}

static Error checkAllPassed(const BenchResults &Results) {
  size_t Failures = 0;
  for (const PointResult &P : Results.Points)
    Failures += !P.Error.empty() +
                count_if(P.Rows, [](auto &One) { return !One.isOk(); });
  outs().flush();
  return Failures ? createStringError(
                        formatv("{0} of the measurements failed", Failures))
                  : Error::success();
}

Error lanewise::runBench(Arguments Args) {
  BenchFlags Given;
  Expected<SubjectRequest> Asked =
      requestOf(Given, parseOptionsAndFlags(Given.Command, Args));
  if (!Asked)
    return Asked.takeError();
  Expected<ExperimentRules> Rules = rulesOf(Given);
  if (!Rules)
    return Rules.takeError();
  if (Error Failure = Given.Report.check({Given.Path, Given.Driver}))
    return Failure;
  Expected<std::vector<Point>> Points = pointsOf(Asked->Settings);
  if (!Points)
    return Points.takeError();
  if (Error Failure = checkOptionsLeaveChoice())
    return Failure;
  deferInterrupts();
  if (Given.PrintDriver)
    return printDriver(*Asked, Points->front(), Given.Report);

  BenchResults Results;
  Progress Shown;
  for (ArrayRef<Point> Left = *Points; !Left.empty();) {
    ArrayRef<Point> Alike = Left.take_while(
        [&](const Point &P) { return P.Macros == Left[0].Macros; });
    if (Error Failure = runExperiment(*Asked, *Rules, Alike, Points->size(),
                                      Shown, Results))
      return Failure;
    Left = Left.drop_front(Alike.size());
  }
  Shown.clear();
  if (none_of(Results.Points,
              [](const PointResult &P) { return P.Error.empty(); }))
    return createStringError(Results.Points[0].Error);
  if (Error Failure = writeReport(Given, *Asked, Results))
    return Failure;
  return checkAllPassed(Results);
}
