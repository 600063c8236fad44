// `lanewise diff`: compares two builds of the same code, loop by loop.
#include "BuiltModule.h"
#include "Clang.h"
#include "CommandLine.h"
#include "Input.h"
#include "Language.h"
#include "ReportOptions.h"
#include "compare/Compare.h"
#include "report/Pages.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include <cmath>
#include <cstdlib>

using namespace llvm;
using namespace lanewise;

// As for diff(1).
constexpr int RegressionStatus = 1, ErrorStatus = 2;

namespace {

struct DiffOptions {
  cl::SubCommand Command{"diff", "Compare two builds, loop by loop"};
  cl::list<std::string> Paths{
      cl::sub(Command), cl::Positional,
      cl::desc("<source file> [-- common flags] | <old IR> <new IR>")};
  cl::opt<std::string> Old{"old", cl::sub(Command), cl::value_desc("command"),
                           cl::desc("The old compiler and its flags")};
  cl::opt<std::string> New{"new", cl::sub(Command), cl::value_desc("command"),
                           cl::desc("The new compiler and its flags")};
  cl::opt<std::string> CPU{
      "cpu", cl::sub(Command), cl::value_desc("name"),
      cl::desc("The CPU to price both for (default: the new build's)")};
  cl::opt<double> Threshold{
      "threshold", cl::sub(Command), cl::init(10), cl::value_desc("percent"),
      cl::desc("How much slower a loop must be to count (default: 10)")};
  ReportOptions Output{Command};
  Words Flags;

  bool compiles() const { return Paths.size() == 1; }
  Error check() const;
};

} // namespace

Error DiffOptions::check() const {
  bool HasCommands = Old.getNumOccurrences() && New.getNumOccurrences();
  if (Paths.empty() || Paths.size() > 2 || (compiles() && !HasCommands))
    return createStringError("give a source file with --old and --new, or two "
                             "IR files; see 'lanewise diff --help'");
  if (!compiles() &&
      (Old.getNumOccurrences() || New.getNumOccurrences() || !Flags.empty()))
    return createStringError("two files are compared as finished IR, and so "
                             "take no --old, --new or compiler flags");
  for (const std::string &Path : Paths)
    if (!compiles() && languageOf(Path).starts_with('c'))
      return createStringError("'" + Path +
                               "' is a source file; to compare two, compile "
                               "each with -S -emit-llvm first");
  if (!std::isfinite(Threshold.getValue()) || Threshold < 0)
    return createStringError("the threshold must be a percentage, from 0 up");
  if (compiles())
    if (auto File = readFile(Paths.front()); !File)
      return File.takeError();
  return Output.check(Paths);
}

/// So that a command can say "lanewise cc" without its having been installed.
static void addToolToPath() {
  std::string Path = sys::Process::GetEnv("PATH").value_or("");
  Path += sys::EnvPathSeparator + sys::path::parent_path(findTool()).str();
  setenv("PATH", Path.c_str(), /*overwrite=*/1);
}

static Expected<DiffReport> compare(const DiffOptions &Opts) {
  // Each has its own, or the names of the types that both have would differ.
  LLVMContext OldContext, NewContext;
  auto Load = [&](StringRef Command, StringRef Path, LLVMContext &Context) {
    reportDiagnostics(Context, /*ShowRemarks=*/false);
    return Opts.compiles() ? BuiltModule::compile(Command, Opts.Flags, Path,
                                                  Opts.CPU, Context)
                           : BuiltModule::read(Path, Opts.CPU, Context);
  };
  Expected<BuiltModule> Old = Load(Opts.Old, Opts.Paths.front(), OldContext);
  if (!Old)
    return Old.takeError();
  Expected<BuiltModule> New =
      Load(Opts.New, Opts.Paths[Opts.Paths.size() - 1], NewContext);
  if (!New)
    return New.takeError();
  if (Old->architecture() != New->architecture())
    return createStringError("'" + Old->name() + "' is for " +
                             Old->architecture() + ", but '" + New->name() +
                             "' is for " + New->architecture());
  const Profile *Cpu = New->profile(/*IsAskedFor=*/!Opts.CPU.empty());
  if (!Cpu)
    return createStringError(
        New->name() + ": the CPU has no vector unit that Lanewise models");

  auto OldLoops = Old->loops(*Cpu);
  if (!OldLoops)
    return OldLoops.takeError();
  auto NewLoops = New->loops(*Cpu);
  if (!NewLoops)
    return NewLoops.takeError();
  return DiffReport{
      Old->name().str(), New->name().str(), Cpu->Name, Opts.Threshold,
      compareLoops(*OldLoops, *NewLoops,
                   /*SameSource=*/Opts.compiles(), Opts.Threshold)};
}

Error lanewise::runDiff(Arguments Args) {
  setFailureStatus(ErrorStatus);
  DiffOptions Opts;
  append_range(Opts.Flags, parseOptionsAndFlags(Opts.Command, Args));
  if (Error Failure = Opts.check())
    return Failure;
  addToolToPath();
  Expected<DiffReport> Report = compare(Opts);
  if (!Report)
    return Report.takeError();

  std::string Text;
  raw_string_ostream OS(Text);
  Report->print(OS);
  if (Error Failure = Opts.Output.wantsText()
                          ? Opts.Output.writeText(Text)
                          : Opts.Output.write(*Report, diffPage))
    return Failure;
  if (Report->count(Verdict::Slower) > 0)
    sys::Process::Exit(RegressionStatus);
  return Error::success();
}
