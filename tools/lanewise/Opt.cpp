// `lanewise opt`: optimizes IR from a front end that takes no plugin.
#include "CommandLine.h"
#include "Diagnostics.h"
#include "Launch.h"
#include "Optimize.h"
#include "Output.h"
#include "Subcommands.h"

using namespace llvm;
using namespace lanewise;

Error lanewise::runOpt(Arguments Args) {
  if (asksForFingerprint(Args))
    return runCC(Args);
  cl::SubCommand Command("opt", "Optimize LLVM IR for one CPU");
  cl::opt<std::string> InputPath(cl::sub(Command), cl::Positional,
                                 cl::desc("<.ll or .bc file>"));
  cl::opt<std::string> OutputPath(
      "o", cl::sub(Command), cl::value_desc("file"),
      cl::desc("The output: .ll, .bc, .s, .o, .so, or - for text IR"));
  cl::opt<std::string> CPU("cpu", cl::sub(Command), cl::value_desc("name"),
                           cl::desc("The CPU to optimize for, or 'native'"));
  cl::opt<std::string> Level("O", cl::sub(Command), cl::Prefix, cl::init("3"),
                             cl::value_desc("2|3"),
                             cl::desc("The optimization level (default: 3)"));
  cl::opt<bool> ShowRemarks("remarks", cl::sub(Command),
                            cl::desc("Print each decision to standard error"));
  parseOptions(Command, Args);

  if (InputPath.empty())
    return createStringError("no input file; see 'lanewise opt --help'");
  if (CPU.empty())
    return createStringError("no CPU given; add --cpu NAME or --cpu native");
  if (OutputPath.empty())
    return createStringError("no output file; add -o FILE");
  if (Level != "2" && Level != "3")
    return createStringError("unknown level '-O" + Level +
                             "'; Lanewise runs at -O2 and -O3");
  Expected<OutputFormat> Format = outputFormatOf(OutputPath);
  if (!Format)
    return Format.takeError();
  Expected<Options> Opts = Options::fromEnvironment();
  if (!Opts)
    return Opts.takeError();

  LLVMContext Context;
  reportDiagnostics(Context, ShowRemarks);
  Expected<TargetedModule> Unit = readModule(InputPath, CPU, Context);
  if (!Unit)
    return Unit.takeError();
  if (Error Failure = optimize(
          *Unit, Level == "2" ? OptimizationLevel::O2 : OptimizationLevel::O3,
          std::move(*Opts)))
    return Failure;
  return writeModule(*Unit, *Format, OutputPath);
}
