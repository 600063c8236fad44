// `lanewise explain`: compiles a file only for the engine's report on it.
#include "Clang.h"
#include "CommandLine.h"
#include "Diagnostics.h"
#include "Optimize.h"
#include "Subcommands.h"
#include "Target.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <cstdlib>

using namespace llvm;
using namespace lanewise;

/// The language as clang's -x names it, or nothing.
static StringRef languageOf(StringRef Path) {
  return StringSwitch<StringRef>(sys::path::extension(Path))
      .Case(".C", "c++")
      .CasesLower({".c", ".h", ".i"}, "c")
      .CasesLower({".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".ii"}, "c++")
      .CasesLower({".ll", ".bc"}, "ir")
      .Default("");
}

/// The environment is the one route that reaches the plugin in clang.
static Expected<Options> requestReport(StringRef Format) {
  const char *Variable = "LANEWISE_OPTIONS";
  std::string Items = sys::Process::GetEnv(Variable).value_or("");
  Items += " explain=" + Format.str();
  setenv(Variable, Items.c_str(), /*overwrite=*/1);
  return Options::fromEnvironment();
}

static Error explainIR(StringRef Path, StringRef CPU, Options Opts) {
  LLVMContext Context;
  reportDiagnostics(Context, /*ShowRemarks=*/false);
  Expected<TargetedModule> Unit = readModule(Path, CPU, Context);
  if (!Unit)
    return Unit.takeError();
  return optimize(*Unit, OptimizationLevel::O3, std::move(Opts));
}

static Error explainSource(StringRef Path, StringRef CPU, Arguments Flags) {
  if (auto File = readFile(Path); !File)
    return File.takeError();
  Expected<ClangRequest> Request = ClangRequest::read(Flags);
  if (!Request)
    return Request.takeError();
  if (!Request->Vectorize)
    return createStringError(
        "nothing to explain: the compiler flags turn vectorizing off");
  auto Machine = createTarget(Triple(), CPU);
  if (!Machine)
    return Machine.takeError();
  Expected<std::string> Plugin = findPlugin();
  if (!Plugin)
    return Plugin.takeError();

  const Triple &TT = (*Machine)->getTargetTriple();
  SmallVector<std::string> Line = {"-fpass-plugin=" + *Plugin,
                                   "--target=" + TT.str(),
                                   (TT.isX86() ? "-march=" : "-mcpu=") +
                                       CPU.str(),
                                   "-O3",
                                   "-g",
                                   "-x" + languageOf(Path).str()};
  append_range(Line, Flags);
  // These come last so that a build's own flags can be pasted in: with LTO the
  // vectorizers would not run, and its -o must not be overwritten.
  Line.append({"-fno-lto", "-c", "-emit-llvm", "-o", "/dev/null", Path.str()});
  Expected<std::string> Report =
      captureClang(Line, "cannot compile '" + Path + "'");
  if (!Report)
    return Report.takeError();
  if (Report->empty())
    return createStringError(
        "nothing to explain: Lanewise runs only at -O2 and -O3");
  outs() << *Report;
  return Error::success();
}

Error lanewise::runExplain(Arguments Args) {
  cl::SubCommand Command("explain",
                         "Show each loop's plans, their costs and the choice");
  cl::opt<std::string> Path(
      cl::sub(Command), cl::Positional,
      cl::desc("<C, C++ or IR file> [-- compiler flags]"));
  cl::opt<std::string> CPU("cpu", cl::sub(Command), cl::init("native"),
                           cl::value_desc("name"),
                           cl::desc("The CPU to plan for (default: native)"));
  cl::opt<std::string> Format("format", cl::sub(Command), cl::init("text"),
                              cl::value_desc("text|json"),
                              cl::desc("The report's format (default: text)"));
  Arguments Own = Args.take_until([](StringRef Arg) { return Arg == "--"; });
  Arguments Flags = Args.drop_front(std::min(Own.size() + 1, Args.size()));
  parseOptions(Command, Own);

  if (Path.empty())
    return createStringError("no input file; see 'lanewise explain --help'");
  if (Format != "text" && Format != "json")
    return createStringError("unknown format '" + Format +
                             "'; the formats are text and json");
  Expected<Options> Opts = requestReport(Format);
  if (!Opts)
    return Opts.takeError();

  StringRef Language = languageOf(Path);
  if (Language.empty())
    return createStringError("cannot tell the language of '" + Path +
                             "': expected C (.c), C++ (.cpp) or IR (.ll, .bc)");
  if (Language != "ir")
    return explainSource(Path, CPU, Flags);
  if (!Flags.empty())
    return createStringError("compiler flags apply to C and C++, but '" + Path +
                             "' is IR");
  return explainIR(Path, CPU, std::move(*Opts));
}
