// `lanewise explain`: compiles a file, or a project, only for the engine's
// report on it.
#include "Clang.h"
#include "CommandLine.h"
#include "Input.h"
#include "Language.h"
#include "Launch.h"
#include "Optimize.h"
#include "PluginReport.h"
#include "Project.h"
#include "ReportOptions.h"
#include "report/Pages.h"
#include "report/Ranking.h"
#include "rust/Rustc.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace lanewise;

static Expected<Options> requestReport(StringRef Format) {
  addToOptions("explain=" + Format);
  return Options::fromEnvironment();
}

static Expected<std::string> explainIR(StringRef Path, StringRef CPU,
                                       Options Opts) {
  LLVMContext Context;
  reportDiagnostics(Context, /*ShowRemarks=*/false);
  Expected<TargetedModule> Unit = readModule(Path, CPU, Context);
  if (!Unit)
    return Unit.takeError();
  std::string Report;
  raw_string_ostream OS(Report);
  if (Error Failure =
          optimize(*Unit, OptimizationLevel::O3, std::move(Opts), OS))
    return Failure;
  return Report;
}

static Expected<std::string> explainSource(StringRef Path, StringRef CPU,
                                           ArrayRef<std::string> Flags) {
  if (auto File = readFile(Path); !File)
    return File.takeError();
  Expected<Words> Line = flagsForCPU(CPU);
  if (!Line)
    return Line.takeError();
  if (isRust(Path))
    return compileRustForReport(Path, CPU, Flags);
  Line->push_back("-O3");
  if (!isFortran(Path))
    Line->push_back("-x" + languageOf(Path).str());
  append_range(*Line, Flags);
  Line->push_back(Path.str());
  return isFortran(Path) ? compileFortranForReport(*Line)
                         : compileForReport(llvmProgram("clang"), *Line, Path);
}

static Error explainFile(StringRef Path, StringRef CPU,
                         ArrayRef<std::string> Flags,
                         const ReportOptions &Output) {
  Expected<Options> Opts = requestReport(Output.wantsText() ? "text" : "json");
  if (!Opts)
    return Opts.takeError();
  StringRef Language = languageOf(Path);
  if (Language.empty() && !isFortran(Path) && !isRust(Path))
    return createStringError("cannot tell the language of '" + Path +
                             "': expected C (.c), C++ (.cpp), Fortran (.f90), "
                             "Rust (.rs), IR (.ll, .bc) "
                             "or compile commands (.json)");
  if (Language == "ir" && !Flags.empty())
    return createStringError("compiler flags apply to source files, but '" +
                             Path + "' is IR");
  Expected<std::string> Report = Language == "ir"
                                     ? explainIR(Path, CPU, std::move(*Opts))
                                     : explainSource(Path, CPU, Flags);
  if (!Report)
    return Report.takeError();
  if (Output.wantsText())
    return Output.writeText(*Report);
  Expected<json::Value> Json = json::parse(*Report);
  return Json ? Output.write(*Json, explainPage) : Json.takeError();
}

/// With no \p CPU, each file is planned for the one that it is built for.
static Error rankProject(ProjectRequest Request, StringRef CPU, size_t Top,
                         const ReportOptions &Output) {
  if (Expected<Options> Opts = requestReport("json"); !Opts)
    return Opts.takeError();
  Expected<Words> ForCPU = CPU.empty() ? Words() : flagsForCPU(CPU);
  if (!ForCPU)
    return ForCPU.takeError();
  Request.Flags.insert(Request.Flags.begin(), ForCPU->begin(), ForCPU->end());
  Expected<ExplainReport> Report = explainProject(Request);
  if (!Report)
    return Report.takeError();
  if (!Output.wantsText())
    return Output.write(*Report, explainPage);
  std::string Text;
  raw_string_ostream OS(Text);
  printRanking(*Report, Top, OS);
  return Output.writeText(Text);
}

Error lanewise::runExplain(Arguments Args) {
  cl::SubCommand Command("explain",
                         "Show each loop's plans, their costs and the choice");
  cl::opt<std::string> Path(
      cl::sub(Command), cl::Positional,
      cl::desc("<source or IR file, or compile_commands.json> "
               "[-- compiler flags]"));
  cl::opt<std::string> CPU(
      "cpu", cl::sub(Command), cl::value_desc("name"),
      cl::desc("The CPU to plan for (default: native, or a project's own)"));
  cl::opt<std::string> Only(
      "only", cl::sub(Command), cl::value_desc("regex"),
      cl::desc("Of a project, take the files whose paths match"));
  cl::opt<unsigned> Top(
      "top", cl::sub(Command), cl::init(20),
      cl::desc("The regions of a project that text lists (default: 20)"));
  cl::opt<unsigned> Jobs(
      "j", cl::sub(Command), cl::Prefix,
      cl::desc("The files to compile at once (default: one a core)"));
  ReportOptions Output(Command);
  Arguments Pasted = parseOptionsAndFlags(Command, Args);

  if (Path.empty())
    return createStringError("no input file; see 'lanewise explain --help'");
  if (Error Failure = Output.check(Path.getValue()))
    return Failure;
  Expected<Words> Flags = withoutOutputs(Words(Pasted.begin(), Pasted.end()));
  if (!Flags)
    return Flags.takeError();
  if (sys::path::extension(Path).equals_insensitive(".json"))
    return rankProject({Path, Only, *Flags, Jobs}, CPU, Top, Output);
  if (Only.getNumOccurrences() || Top.getNumOccurrences() ||
      Jobs.getNumOccurrences())
    return createStringError(
        "--only, --top and -j apply to a compile_commands.json");
  return explainFile(Path, CPU.empty() ? "native" : StringRef(CPU), *Flags,
                     Output);
}
