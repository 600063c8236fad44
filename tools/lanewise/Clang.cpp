#include "Clang.h"
#include "ScratchFile.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace lanewise;

Expected<ClangRequest> ClangRequest::read(Arguments Args) {
  BumpPtrAllocator Allocator;
  SmallVector<const char *> Expanded(Args);
  if (Error Failure =
          cl::ExpansionContext(Allocator, cl::TokenizeGNUCommandLine)
              .expandResponseFiles(Expanded))
    return Failure;

  ClangRequest Asked;
  for (StringRef Arg : Expanded) {
    if (Arg == "-fvectorize" || Arg == "-ftree-vectorize")
      Asked.Vectorize = true;
    else if (Arg == "-fno-vectorize" || Arg == "-fno-tree-vectorize")
      Asked.Vectorize = false;
    else if (Arg.starts_with("-O"))
      Asked.AsksForLowLevel =
          Arg == "-O" || Arg == "-O0" || Arg == "-O1" || Arg == "-Og";
    else if (Arg == "-fno-lto")
      Asked.LTO = LinkTime::None;
    else if (Arg == "-flto" || Arg.starts_with("-flto="))
      Asked.LTO = Arg == "-flto=thin" ? LinkTime::Thin : LinkTime::Full;
    else if (Arg.consume_front("-fuse-ld=") || Arg.consume_front("--ld-path="))
      Asked.LinksWith = sys::path::filename(Arg).contains("lld")
                            ? Linker::LLD
                            : Linker::Other;
    else if (is_contained({"-c", "-S", "-E", "-fsyntax-only"}, Arg))
      Asked.Links = false;
  }
  return Asked;
}

Expected<std::string> lanewise::captureClang(ArrayRef<std::string> Args,
                                             const Twine &Failure) {
  SmallVector<std::string> Line = {llvmProgram("clang")};
  append_range(Line, Args);
  return capture(Line.front(), Line, Failure);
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
