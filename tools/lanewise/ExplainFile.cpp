#include "ExplainFile.h"
#include "Clang.h"
#include "Diagnostics.h"
#include "Input.h"
#include "Language.h"
#include "Optimize.h"
#include "PluginReport.h"
#include "rust/Rustc.h"

using namespace llvm;
using namespace lanewise;

static Expected<std::string> explainIR(StringRef Path, StringRef CPU) {
  Expected<Options> Opts = Options::fromEnvironment();
  if (!Opts)
    return Opts.takeError();
  LLVMContext Context;
  reportDiagnostics(Context, /*ShowRemarks=*/false);
  Expected<TargetedModule> Unit = readModule(Path, CPU, Context);
  if (!Unit)
    return Unit.takeError();
  std::string Report;
  raw_string_ostream OS(Report);
  if (Error Failure =
          optimize(*Unit, OptimizationLevel::O3, std::move(*Opts), OS))
    return Failure;
  return Report;
}

static Expected<std::string> explainSource(StringRef Path, StringRef CPU,
                                           ArrayRef<std::string> Flags) {
  if (auto File = readFile(Path); !File)
    return File.takeError();
  Expected<Words> Line = CPU.empty() ? Words() : flagsForCPU(CPU);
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

Expected<ExplainReport> lanewise::explainFile(StringRef Path, StringRef CPU,
                                              ArrayRef<std::string> Flags) {
  StringRef Language = languageOf(Path);
  if (Language.empty() && !isFortran(Path) && !isRust(Path))
    return createStringError("cannot tell the language of '" + Path +
                             "': expected C (.c), C++ (.cpp), Fortran (.f90), "
                             "Rust (.rs), IR (.ll, .bc) "
                             "or compile commands (.json)");
  if (Language == "ir" && !Flags.empty())
    return createStringError("compiler flags apply to source files, but '" +
                             Path + "' is IR");
  if (CPU.empty() && Flags.empty())
    CPU = "native";
  Expected<std::string> Text =
      Language == "ir" ? explainIR(Path, CPU) : explainSource(Path, CPU, Flags);
  if (!Text)
    return Text.takeError();
  Expected<json::Value> Json = json::parse(*Text);
  return Json ? readReport<ExplainReport>(*Json) : Json.takeError();
}
