#include "Clang.h"
#include "ScratchFile.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace lanewise;

std::string lanewise::findTool() {
  static char InThisProgram;
  return sys::fs::getMainExecutable("lanewise", &InThisProgram);
}

Expected<std::string> lanewise::findPlugin() {
  SmallString<128> Path(findTool());
  sys::path::remove_filename(Path);
  sys::path::remove_filename(Path);
  sys::path::append(Path, "lib", LANEWISE_PLUGIN_NAME);
  if (!sys::fs::exists(Path))
    return createStringError("the plugin is missing: expected it at '" + Path +
                             "'");
  return std::string(Path);
}

Expected<ClangRequest> ClangRequest::read(Arguments Args) {
  BumpPtrAllocator Allocator;
  SmallVector<const char *> Expanded(Args);
  if (Error Failure =
          cl::ExpansionContext(Allocator, cl::TokenizeGNUCommandLine)
              .expandResponseFiles(Expanded))
    return Failure;

  bool Vectorize = true, ThinLTO = false, LLD = false, IsLow = false;
  for (StringRef Arg : Expanded) {
    if (Arg == "-fvectorize" || Arg == "-ftree-vectorize")
      Vectorize = true;
    else if (Arg == "-fno-vectorize" || Arg == "-fno-tree-vectorize")
      Vectorize = false;
    else if (Arg.starts_with("-O"))
      IsLow = Arg == "-O" || Arg == "-O0" || Arg == "-O1" || Arg == "-Og";
    else if (Arg == "-flto" || Arg == "-fno-lto" || Arg.starts_with("-flto="))
      ThinLTO = Arg == "-flto=thin";
    else if (Arg.consume_front("-fuse-ld=") || Arg.consume_front("--ld-path="))
      LLD = sys::path::filename(Arg).contains("lld");
  }
  return ClangRequest{Vectorize, ThinLTO && LLD, IsLow};
}

Expected<std::string> lanewise::captureClang(ArrayRef<std::string> Args,
                                             const Twine &Failure) {
  SmallVector<std::string> Line = {ClangPath};
  append_range(Line, Args);
  return capture(ClangPath, Line, Failure);
}

Expected<std::string> lanewise::capture(StringRef Program,
                                        ArrayRef<std::string> Line,
                                        const Twine &Failure) {
  ScratchFile Output("out"), Errors("err");
  std::string WhyNotRun;
  int Status = sys::ExecuteAndWait(Program, to_vector_of<StringRef>(Line),
                                   /*Env=*/std::nullopt,
                                   {std::nullopt, Output.path(), Errors.path()},
                                   /*SecondsToWait=*/0,
                                   /*MemoryLimit=*/0, &WhyNotRun);
  Expected<std::string> Diagnostics = Errors.read();
  if (!Diagnostics)
    return Diagnostics.takeError();
  if (Status != 0)
    return createStringError(Failure + ":\n" +
                             StringRef(*Diagnostics + WhyNotRun).rtrim());
  errs() << *Diagnostics;
  return Output.read();
}
