// `lanewise calibrate`: measures this CPU, and writes its profile.
#include "Clang.h"
#include "CommandLine.h"
#include "Findings.h"
#include "OutputFile.h"
#include "Process.h"
#include "Progress.h"
#include "ScratchDirectory.h"
#include "Statistics.h"
#include "Subcommands.h"
#include "target/ProfileFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace lanewise;

static constexpr StringLiteral FiguresSource =
#include "Figures.inc"
    ;

namespace {

struct Readings {
  /// One from each process.
  std::vector<double> Values;
  /// What was timed.
  std::string Form;
};

} // namespace

static Expected<std::string> outputOf(const Invocation &Command,
                                      const Twine &What) {
  Expected<Completion> Done = runProgram(Command);
  if (!Done)
    return Done.takeError();
  if (!Done->Failure.empty())
    return createStringError(What + " " + Done->describeFailure());
  return std::move(Done->Output);
}

/// In several processes, since each has its own luck with memory and
/// neighbours.
static Expected<StringMap<Readings>> measureFigures(double Seconds) {
  constexpr unsigned Processes = 9;
  ScratchDirectory Scratch;
  std::string Source = Scratch.newPath("c"), Program = Scratch.newPath("exe");
  if (Error Failure = writeFile(Source, FiguresSource))
    return Failure;
  if (Error Failure = outputOf({{llvmProgram("clang"), "-O2", "-fno-builtin",
                                 Source, "-o", Program}},
                               "clang")
                          .takeError())
    return Failure;
  Progress Shown;
  Shown.announce(
      formatv("measuring for about {0:F0} s; keep the machine idle", Seconds));
  StringMap<Readings> All;
  for (unsigned Done = 0; Done < Processes; ++Done) {
    Shown.update(formatv("run {0} of {1}", Done + 1, Processes));
    Expected<std::string> Lines = outputOf(
        {{Program, std::to_string(Seconds / Processes)}}, "the measurement");
    if (!Lines)
      return Lines.takeError();
    for (StringRef Line : split(StringRef(*Lines).rtrim('\n'), '\n')) {
      auto [Key, Rest] = Line.split(' ');
      auto [Value, Form] = Rest.split(' ');
      if (Value.getAsDouble(All[Key].Values.emplace_back()))
        return createStringError("the measurement printed '" + Line + "'");
      All[Key].Form = Form;
    }
  }
  return All;
}

/// What could not be measured stays as in \p BuiltIn.
static Profile profileFrom(const StringMap<Readings> &All,
                           const Profile &BuiltIn) {
  Profile Result = BuiltIn;
  Result.Cpus = {sys::getHostCPUName().str()};
  Result.Name = "calibrated:" + Result.Cpus[0];
  for (const auto &[Key, Field] : commonFigures())
    if (auto Found = All.find(Key); Found != All.end())
      Result.*Field = std::round(100 * median(Found->second.Values)) / 100;
  return Result;
}

/// Half the distance between the quartiles, as a fraction of the median.
static double noiseOf(const Readings &Some) { return spread(Some.Values) / 2; }

static void printText(const Profile &Measured, const StringMap<Readings> &All,
                      const Profile &BuiltIn, StringRef Path) {
  auto Spell = [](double Value) {
    return formatv(Value < 1000 ? "{0:F2}" : "{0:F0}", Value).str();
  };
  std::vector<TableRow> Table{
      {"figure", "measured", "noise", BuiltIn.Name, "timed with"}};
  for (const auto &[Key, Field] : commonFigures())
    if (auto Found = All.find(Key); Found != All.end())
      Table.push_back({Key.str(), Spell(Measured.*Field),
                       percent(noiseOf(Found->second)), Spell(BuiltIn.*Field),
                       Found->second.Form});
    else
      Table.push_back({Key.str(), "-", "-", Spell(BuiltIn.*Field),
                       "no such instruction; the built-in figure stays"});
  printTable(outs(), "lrrrl", Table);
  SmallString<128> Absolute(Path);
  std::ignore = sys::fs::make_absolute(Absolute);
  outs() << "\nTo use the profile, add this to LANEWISE_OPTIONS: "
         << printable(Options::item("profile", Absolute)) << '\n';
}

static void printJson(const Profile &Measured, const StringMap<Readings> &All,
                      const Profile &BuiltIn, StringRef Path) {
  json::Array Figures;
  for (const auto &[Key, Field] : commonFigures()) {
    auto Found = All.find(Key);
    bool IsMeasured = Found != All.end();
    Figures.push_back(json::Object{
        {"name", Key},
        {"value", Measured.*Field},
        {"measured", IsMeasured},
        {"noise", IsMeasured ? figure(noiseOf(Found->second)) : nullptr},
        {"built_in", BuiltIn.*Field}});
  }
  json::Object Fields{{"host", Measured.Cpus[0]},
                      {"file", asUTF8(Path)},
                      {"built_in", BuiltIn.Name},
                      {"figures", std::move(Figures)}};
  outs() << formatv("{0:2}\n", reportOf("calibrate", std::move(Fields)));
}

Error lanewise::runCalibrate(Arguments Args) {
  cl::SubCommand Command("calibrate", "Measure this CPU for the cost model");
  cl::opt<std::string> Path("o", cl::sub(Command), cl::value_desc("file"),
                            cl::desc("The profile to write"));
  cl::opt<double> Seconds("seconds", cl::sub(Command), cl::init(54),
                          cl::desc("How long to measure (default: 54)"));
  cl::opt<std::string> FormatName(
      "format", cl::sub(Command), cl::init("text"), cl::value_desc("text|json"),
      cl::desc("The report's format (default: text)"));
  parseOptions(Command, Args);

  if (Path.empty() || Path == "-")
    return createStringError("no output file; add -o FILE");
  if (std::isnan(Seconds.getValue()) || Seconds <= 0 || Seconds > 3600)
    return createStringError("--seconds must be above 0, and at most 3600");
  Expected<ReportFormat> Format = parseReportFormat(FormatName);
  if (!Format)
    return Format.takeError();
  StringMap<bool> Features = sys::getHostCPUFeatures();
  if (!Features.lookup("avx2") || !Features.lookup("fma"))
    return createStringError("only x86-64 with AVX2 and FMA can be calibrated");
  if (Error Failure = checkWritable(Path))
    return Failure;
  deferInterrupts();
  Expected<StringMap<Readings>> All = measureFigures(Seconds);
  if (!All)
    return All.takeError();

  const Profile &BuiltIn =
      Profile::forCpu(sys::getHostCPUName(),
                      Features.lookup("avx512f") ? "x86-64-v4" : "x86-64");
  Profile Measured = profileFrom(*All, BuiltIn);
  std::string Text = profileText(Measured);
  if (Error Failure = Profile::parse(Text).takeError())
    return createStringError("the machine is too busy to measure: " +
                             toString(std::move(Failure)));
  if (Error Failure = writeFile(Path, Text))
    return Failure;
  (*Format == ReportFormat::Json ? printJson : printText)(Measured, *All,
                                                          BuiltIn, Path);
  return Error::success();
}
