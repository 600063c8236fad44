#include "ForLLD.h"
#include "ClangLine.h"
#include "ScratchRoot.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace lanewise;

static SmallVector<StringRef> linkerWordsOf(const ClangArgument &Arg) {
  if (std::optional<StringRef> List = Arg.valueOf("-Wl,"))
    return to_vector(split(*List, ','));
  for (StringRef Option : {"-Xlinker", "--for-linker"})
    if (std::optional<StringRef> Word = Arg.valueOf(Option))
      return {*Word};
  return {};
}

/// Adds \p Word to \p Line for the linker, with the options of ThinLTO's cache
/// in lld's spelling and not gold's. Returns whether it changed one.
static bool addForLinker(StringRef Word, std::vector<std::string> &Line) {
  auto IsPluginOption = [](StringRef Name) {
    return Name == "-plugin-opt" || Name == "--plugin-opt";
  };
  bool IsSeparate = !Line.empty() && IsPluginOption(Line.back());
  auto [Name, Joined] = Word.split('=');
  StringRef Value = IsSeparate ? Word : IsPluginOption(Name) ? Joined : "";
  if (!Value.starts_with("cache-dir=") && !Value.starts_with("cache-policy=")) {
    append_values(Line, "-Xlinker", Word.str());
    return false;
  }
  if (!IsSeparate)
    append_values(Line, "-Xlinker", "");
  Line.back() = "--thinlto-" + Value.str();
  return true;
}

Expected<std::vector<std::string>>
lanewise::adaptForLLD(ArrayRef<std::string> Args) {
  Expected<ClangLine> Given = ClangLine::read(Args);
  if (!Given)
    return Given.takeError();
  std::vector<std::string> Line;
  bool IsMended = false;
  StringRef Output;
  for (const ClangArgument &Arg : Given->Parts) {
    Output =
        Arg.valueOf("-o").value_or(Arg.valueOf("--output").value_or(Output));
    SmallVector<StringRef> Words = linkerWordsOf(Arg);
    if (Words.empty())
      append_range(Line, Arg.Words);
    for (StringRef Word : Words)
      if (!Word.empty())
        IsMended |= addForLinker(Word, Line);
  }
  if (!IsMended)
    Line = Args;
  // Clang's own -o comes earlier on the linker's line, and the last one counts.
  if (StringRef Folder = sys::path::parent_path(Output); Folder.contains('%'))
    Line.insert(Line.begin(), {"-Xlinker", "-o", "-Xlinker",
                               withoutPercent(Folder) + "/" +
                                   sys::path::filename(Output).str()});
  return Line;
}
