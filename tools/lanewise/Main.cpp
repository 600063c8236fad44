// The `lanewise` command: finds the subcommand and runs it.
#include "Diagnostics.h"
#include "Subcommands.h"
#include "rust/Rustc.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"
#include <csignal>

using namespace llvm;
using namespace lanewise;

static constexpr StringLiteral Help = R"(Lanewise, a vectorizer for LLVM.

Usage:
  lanewise cc ARGUMENTS...     clang with Lanewise loaded (also lanewise-cc)
  lanewise c++ ARGUMENTS...    clang++ with Lanewise loaded (also lanewise-c++)
  lanewise flang ARGUMENTS...  flang with Lanewise loaded (also lanewise-flang)
  lanewise cargo ARGUMENTS...  cargo, vectorizing with Lanewise as it links
  lanewise cargo explain       show the plans for the loops of your crates
  lanewise rustc ARGUMENTS...  rustc, vectorizing with Lanewise as it links
  lanewise cc --fingerprint    print what a compiler cache must hash
  lanewise opt IN --cpu CPU|native -o OUT [-O2] [--remarks]
                               optimize .ll or .bc into .ll, .bc, .s, .o or .so
  lanewise explain FILE [--cpu CPU] [--format text|json|html] [-- COMPILER FLAGS]
                               show each loop's plans, their costs and the choice
  lanewise explain compile_commands.json
                               rank a project's loops by what there is to gain
  lanewise diff FILE --old "COMPILER FLAGS" --new "COMPILER FLAGS" [-- FLAGS]
  lanewise diff OLD.ll NEW.ll  compare two builds, loop by loop
  lanewise html REPORT.json    make a page of a stored report
  lanewise bench FILE --function F [OPTIONS] [-- COMPILER FLAGS]
                               check and time every plan for one function
  lanewise tune --build COMMAND --workload COMMAND -o PLANS [OPTIONS]
                               try the hot loops' plans, and keep those that win
  lanewise calibrate -o PROFILE [--seconds N] [--format text|json]
                               measure this CPU for the cost model
  lanewise --help | --version

LANEWISE_OPTIONS holds items separated by commas or spaces:
  force=PLAN           take a plan whose name has these words, as in v8.overlap
  force=random:SEED    take a random legal plan in every region
  disable=WORD         take no plan whose name has this word
  disable=all          leave every loop to LLVM
  dispatch[=LEVEL]     add code for newer CPUs, up to x86-64-v3 or x86-64-v4
  dispatch-fast-math   also where floats may then differ from CPU to CPU
  pointer-intrinsic=NAME:ARGUMENT
                       NAME returns the address in that argument, counted from 0
  budget=STEPS         the work allowed for each function (default: 300000)
  bisect=BITS          change only the regions whose names start so, and list them
  strict               make an invalid plan an error, and not a warning
  price-all            price every legal plan, for explain to list
  plans=FILE           follow a plan file from tune
  profile=FILE         model the CPU with a profile from calibrate
Put double quotes around a FILE that has a space or a comma.
cc, c++, flang, cargo and rustc also take --lanewise-dispatch[=LEVEL].

LANEWISE_LLVM_BIN names the folder of clang and flang, if not the usual one.
)";

static void printVersion(raw_ostream &OS) {
  OS << "lanewise " LANEWISE_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
}

static Error dispatch(Arguments Args) {
  if (Args.empty())
    return createStringError("no command given; see 'lanewise --help'");

  StringRef Command = Args.front();
  if (Command == "--help" || Command == "-h") {
    outs() << Help;
    return Error::success();
  }
  if (Command == "--version") {
    printVersion(outs());
    return Error::success();
  }
  auto *Run = StringSwitch<Error (*)(Arguments)>(Command)
                  .Case("cc", runCC)
                  .Case("c++", runCXX)
                  .Case("flang", runFlang)
                  .Case("cargo", runCargo)
                  .Case("rustc", runRustc)
                  .Case("opt", runOpt)
                  .Case("explain", runExplain)
                  .Case("diff", runDiff)
                  .Case("html", runHtml)
                  .Case("bench", runBench)
                  .Case("tune", runTune)
                  .Case("calibrate", runCalibrate)
                  .Default(nullptr);
  if (!Run && isWrappingRustc())
    return wrapRustc(Args);
  if (!Run)
    return createStringError(
        "unknown command '" + Command +
        "'; the commands are cc, c++, flang, cargo, rustc, opt, explain, diff, "
        "html, bench, tune and calibrate");
  return Run(Args.drop_front());
}

int main(int Argc, const char **Argv) {
  InitLLVM Init(Argc, Argv);
  // A write past `ulimit -f` then fails like any other, and is not a crash.
  // Unlike SIG_IGN, a handler is not passed on to the programs that we run.
  std::signal(SIGXFSZ, [](int) {});
  setBugReportMsg("Lanewise crashed. Please report it, with the input.\n");
  cl::SetVersionPrinter(printVersion);
  failOnFatalErrors();
  if (Error Failure = dispatch({Argv + 1, Argv + Argc}))
    fail(toString(std::move(Failure)));
  return 0;
}
