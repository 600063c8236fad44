#include "PluginReport.h"
#include "Clang.h"
#include "ClangLine.h"
#include "ScratchDirectory.h"
#include "Target.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace lanewise;

Expected<Words> lanewise::flagsForCPU(StringRef CPU) {
  auto Machine = createTarget(Triple(), CPU);
  if (!Machine)
    return Machine.takeError();
  const Triple &TT = (*Machine)->getTargetTriple();
  return Words{"--target=" + TT.str(),
               (TT.isX86() ? "-march=" : "-mcpu=") + CPU.str()};
}

static Expected<std::string> reportOf(StringRef Program, StringRef Compiler,
                                      ArrayRef<std::string> Flags,
                                      StringRef Path,
                                      StringRef MoreOptions = "") {
  Expected<ClangRequest> Request = ClangRequest::read(Flags);
  if (!Request)
    return Request.takeError();
  if (!Request->Vectorize)
    return createStringError(
        "nothing to explain: the compiler flags turn vectorizing off");
  Expected<std::string> Plugin = findPlugin(sys::path::filename(Program));
  if (!Plugin)
    return Plugin.takeError();

  Words Line = {Compiler.str(), "-fpass-plugin=" + *Plugin};
  // A build that has the plugin already would report twice.
  copy_if(Flags, std::back_inserter(Line), [](StringRef Flag) {
    return !Flag.starts_with("-fpass-plugin=") ||
           !namesPlugin(Flag.split('=').second);
  });
  // With LTO the vectorizers would not run.
  append_values(Line, "-g", "-fno-lto", "-c", "-emit-llvm", "-o", "/dev/null");
  Expected<std::string> Report =
      capture(Program, Line, "cannot compile '" + Path + "'", MoreOptions);
  if (Report && Report->empty())
    return createStringError(
        "nothing to explain: Lanewise runs only at -O2 and -O3");
  return Report;
}

Expected<std::string> lanewise::compileForReport(StringRef Compiler,
                                                 ArrayRef<std::string> Flags,
                                                 StringRef Path,
                                                 StringRef MoreOptions) {
  return reportOf(llvmProgram("clang"), Compiler, Flags, Path, MoreOptions);
}

Expected<std::string>
lanewise::compileFortranForReport(ArrayRef<std::string> Flags) {
  // flang would leave its module files in the user's folder.
  ScratchDirectory Modules;
  Expected<ClangLine> Given = ClangLine::read(Flags);
  if (!Given)
    return Given.takeError();
  Words Line;
  if (none_of(Given->Parts, [](const ClangArgument &Arg) {
        return Arg.valueOf("-J") || Arg.valueOf("-module-dir");
      }))
    Line.push_back("-J" + Modules.path());
  append_range(Line, Flags);
  std::string Flang = llvmProgram("flang");
  return reportOf(Flang, Flang, Line, Flags.back());
}
