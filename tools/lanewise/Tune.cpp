// `lanewise tune`: tries the plans of a program's hot loops on its workload.
#include "CommandLine.h"
#include "Findings.h"
#include "OutputFile.h"
#include "Subcommands.h"
#include "target/JsonText.h"
#include "tune/Summary.h"

using namespace llvm;
using namespace lanewise;

namespace {

struct TuneFlags {
  using Text = cl::opt<std::string>;
  using Number = cl::opt<unsigned>;

  cl::SubCommand Command{"tune",
                         "Try the hot loops' plans, and keep those that win"};
  cl::sub In{Command};
  Text Build{"build", In, cl::value_desc("command"),
             cl::desc("Compiles the program afresh, with Lanewise")};
  Text Workload{"workload", In, cl::value_desc("command"),
                cl::desc("Runs it, and fails if it goes wrong")};
  Text Path{"o", In, cl::value_desc("file"),
            cl::desc("The plan file to write, or to improve on")};
  Number Loops{"loops", In, cl::init(4),
               cl::desc("How many hot loops to tune (default: 4)")};
  Number Candidates{"candidates", In, cl::init(5),
                    cl::desc("How many plans to try for each (default: 5)")};
  Number Runs{"runs", In, cl::init(5),
              cl::desc("Timed runs of each build (default: 5)")};
  cl::opt<double> LeastGain{"least-gain", In, cl::init(1),
                            cl::desc("The percentage of the workload that a "
                                     "change must save (default: 1)")};
  Number Timeout{"timeout", In,
                 cl::desc("The seconds after which a run has hung (default: "
                          "ten times the first build's, and at least 10)")};
  Text Metric{"metric", In, cl::init("time"), cl::value_desc("time|output"),
              cl::desc("What to lower: the workload's time, or the last number "
                       "that it prints (default: time)")};
  cl::opt<bool> IgnoreOutput{
      "ignore-output", In,
      cl::desc("Let a plan change what the workload prints")};
  Text Format{"format", In, cl::init("text"), cl::value_desc("text|json"),
              cl::desc("The report's format (default: text)")};
};

} // namespace

static Error checkFlags(const TuneFlags &Given) {
  for (const auto *Command : {&Given.Build, &Given.Workload})
    if (StringRef(*Command).trim().empty())
      return createStringError("no " + Command->ArgStr + " command; add --" +
                               Command->ArgStr + " COMMAND");
  if (Given.Path.empty() || Given.Path == "-")
    return createStringError("no plan file; add -o FILE");
  if (Given.Loops == 0 || Given.Candidates == 0)
    return createStringError("--loops and --candidates must be at least 1");
  if (Given.Runs < 3 || Given.Runs > 10'000)
    return createStringError(
        "--runs must be from 3, to show the noise, to 10000");
  if (std::isnan(Given.LeastGain.getValue()) || Given.LeastGain < 0 ||
      Given.LeastGain >= 100)
    return createStringError("--least-gain must be at least 0, and below 100");
  if (!is_contained({"time", "output"}, StringRef(Given.Metric).lower()))
    return createStringError("unknown metric '" + Given.Metric +
                             "'; the metrics are time and output");
  if (Error Failure = checkOptionsLeaveChoice())
    return Failure;
  return checkWritable(Given.Path);
}

Error lanewise::runTune(Arguments Args) {
  TuneFlags Given;
  parseOptions(Given.Command, Args);
  if (Error Failure = checkFlags(Given))
    return Failure;
  Expected<ReportFormat> Format = parseReportFormat(Given.Format);
  if (!Format)
    return Format.takeError();
  bool Exists = !isStream(Given.Path) && sys::fs::exists(Given.Path);
  Expected<PlanFile> Start =
      Exists ? parseSettings<PlanFile>(Given.Path) : PlanFile();
  if (!Start)
    return Start.takeError();

  deferInterrupts();
  bool ReadsCost = StringRef(Given.Metric).equals_insensitive("output");
  UserProgram Program({Given.Build, Given.Workload, ReadsCost,
                       !Given.IgnoreOutput, Given.Runs, Given.Timeout});
  Expected<Tuning> Found = tune(
      Program, *Start, {Given.Loops, Given.Candidates, Given.LeastGain / 100});
  if (!Found)
    return createStringError(
        toString(Found.takeError()) +
        "\nThe plan file is unchanged. Build again before using the program: "
        "it may have probes, or a plan on trial.");
  TuneFacts Facts{Given.Path, !Exists || Found->Plans.text() != Start->text(),
                  ReadsCost, Program.comparesOutput()};
  if (Facts.IsWritten)
    if (Error Failure = writeFile(Given.Path, Found->Plans.text()))
      return Failure;
  if (*Format == ReportFormat::Json)
    outs() << formatv("{0:2}\n", reportOf("tune", toJson(*Found, Facts)));
  else
    printText(*Found, Facts, outs());
  return Error::success();
}
