#include "Clang.h"
#include "ClangLine.h"
#include "ScratchFile.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <unistd.h>

using namespace llvm;
using namespace lanewise;

static bool stopsBeforeLinking(StringRef Flag) {
  return is_contained({"-c",
                       "--compile",
                       "-S",
                       "--assemble",
                       "-E",
                       "--preprocess",
                       "-M",
                       "--dependencies",
                       "-MM",
                       "--user-dependencies",
                       "-fsyntax-only",
                       "--precompile",
                       "--analyze",
                       "-emit-ast",
                       "-emit-cir",
                       "-extract-api",
                       "-module-file-info",
                       "-rewrite-objc",
                       "-verify-pch",
                       "-print-supported-cpus",
                       "--print-supported-cpus"},
                      Flag);
}

/// A header is precompiled, and a line with no input only prints something.
static bool hasInputForLinker(const ClangLine &Line) {
  StringRef Language = "none";
  for (const ClangArgument &Arg : Line.Parts) {
    Language = Arg.valueOf("-x").value_or(
        Arg.valueOf("--language").value_or(Language));
    bool IsHeader = Language == "none"
                        ? is_contained({".h", ".H", ".hh", ".hpp", ".hxx"},
                                       sys::path::extension(Arg.spelling()))
                        : Language.ends_with("-header");
    if ((Arg.isInput() && !IsHeader) || Arg.valueOf("-l") ||
        Arg.valueOf("-Wl,") || Arg.valueOf("-Xlinker") ||
        Arg.valueOf("--for-linker"))
      return true;
  }
  return false;
}

static ClangRequest::Linker linkerOf(const ClangLine &Line) {
  using enum ClangRequest::Linker;
  std::optional<StringRef> Kind, Path;
  for (const ClangArgument &Arg : Line.Parts)
    if (std::optional<StringRef> Value = Arg.valueOf("-fuse-ld="))
      Kind = Value;
    else if (std::optional<StringRef> Value = Arg.valueOf("--ld-path"))
      Path = Value;
  if (!Kind && !Path)
    return Unnamed;
  // With both, the path says where the linker is, and the other what it is.
  StringRef Name = sys::path::filename(Path ? *Path : *Kind);
  return Kind == "lld" || Name.contains("lld") ? LLD : Other;
}

Expected<ClangRequest> ClangRequest::read(ArrayRef<std::string> Args) {
  Expected<ClangLine> Given = ClangLine::read(Args);
  Expected<ClangLine> Line =
      Given ? Given->withConfiguration() : Given.takeError();
  if (!Line)
    return Line.takeError();

  ClangRequest Asked{.Links = hasInputForLinker(*Line),
                     .LinksWith = linkerOf(*Line)};
  for (const ClangArgument &Arg : Line->Parts) {
    StringRef Flag = Arg.valueOf("-Xarch_host").value_or(Arg.spelling());
    if (Flag == "-fvectorize" || Flag == "-ftree-vectorize")
      Asked.Vectorize = true;
    else if (Flag == "-fno-vectorize" || Flag == "-fno-tree-vectorize")
      Asked.Vectorize = false;
    else if (Flag == "-fno-lto")
      Asked.LTO = LinkTime::None;
    else if (Flag == "-flto" || Flag.starts_with("-flto="))
      Asked.LTO = Flag == "-flto=thin" ? LinkTime::Thin : LinkTime::Full;
    else if (stopsBeforeLinking(Flag))
      Asked.Links = false;
    else if (!Flag.starts_with("-ObjC") &&
             (Flag.consume_front("-O") || Flag.consume_front("--optimize")))
      Asked.AsksForLowLevel =
          is_contained({"", "0", "1", "g"}, Flag.ltrim('='));
  }
  return Asked;
}

Expected<std::string> lanewise::captureClang(ArrayRef<std::string> Args,
                                             const Twine &Failure) {
  SmallVector<std::string> Line = {llvmProgram("clang")};
  append_range(Line, Args);
  return capture(Line.front(), Line, Failure);
}

static std::vector<std::string> environmentWith(StringRef MoreOptions) {
  std::vector<std::string> All;
  for (char **Next = environ; *Next; ++Next)
    if (std::string &Own = All.emplace_back(*Next);
        !MoreOptions.empty() && Own.starts_with("LANEWISE_OPTIONS="))
      Own += " " + MoreOptions.str();
  return All;
}

Expected<std::string> lanewise::capture(StringRef Program,
                                        ArrayRef<std::string> Line,
                                        const Twine &Failure,
                                        StringRef MoreOptions) {
  ScratchFile Output("out"), Errors("err");
  std::vector<std::string> Environment = environmentWith(MoreOptions);
  std::string WhyNotRun;
  int Status = sys::ExecuteAndWait(Program, to_vector_of<StringRef>(Line),
                                   to_vector_of<StringRef>(Environment),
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
