#include "CompileCommands.h"
#include "JsonFile.h"
#include "compat/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanewise {

static bool fromJSON(const json::Value &From, CompileCommand &Command,
                     json::Path At) {
  json::ObjectMapper Map(From, At);
  std::string Unsplit;
  if (!Map || !Map.map("directory", Command.Directory) ||
      !Map.map("file", Command.File) ||
      !Map.mapOptional("arguments", Command.Line) ||
      !Map.mapOptional("command", Unsplit))
    return false;
  if (Command.Line.empty())
    Command.Line = splitCommand(Unsplit);
  if (Command.Line.empty())
    At.report("expected a command or arguments");
  return !Command.Line.empty();
}

static std::string resolved(StringRef Path, StringRef From) {
  SmallString<128> Whole(Path);
  makeAbsolute(From, Whole);
  sys::path::remove_dots(Whole);
  return std::string(Whole);
}

/// A launcher is a program whose arguments start with a compiler.
static void dropLaunchers(Words &Line) {
  static const Regex Compiler(
      R"((^|-)(cc|c\+\+|gcc|g\+\+|clang|clang\+\+|icx|icpx)(-[0-9.]+)?$)");
  auto Flags = find_if(
      Line, [](StringRef Word) { return Word == "-c" || Word == "-o"; });
  auto Found = std::find_if(Line.begin(), Flags, [](StringRef Word) {
    return !Word.starts_with('-') && !Word.contains('=') &&
           Compiler.match(sys::path::filename(Word));
  });
  if (Found != Flags)
    Line.erase(Line.begin(), Found);
  while (Line.size() > 1 &&
         is_contained({"ccache", "distcc", "icecc", "sccache"},
                      sys::path::filename(Line.front())))
    Line.erase(Line.begin());
}

Expected<std::vector<CompileCommand>> readCompileCommands(StringRef Path) {
  Expected<json::Value> Json = readJsonFile(Path);
  if (!Json)
    return Json.takeError();
  std::vector<CompileCommand> Commands;
  json::Path::Root Root("commands");
  if (!fromJSON(*Json, Commands, Root))
    return createStringError(Path + ": not a list of compile commands: " +
                             toString(Root.getError()));
  SmallString<128> Own(Path);
  if (std::error_code Code = sys::fs::make_absolute(Own))
    return createFileError(Path, Code);

  for (auto &[Directory, File, Line] : Commands) {
    Directory = resolved(Directory, sys::path::parent_path(Own));
    File = resolved(File, Directory);
    dropLaunchers(Line);
  }
  return Commands;
}

} // namespace lanewise
