#include "rust/CargoLine.h"
#include "compat/Paths.h"
#include "rust/Toml.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace lanewise;

using Setting = std::optional<std::string>;

std::string *CargoLine::command() {
  for (size_t At = 0; At < Words.size(); ++At) {
    StringRef Word = Words[At];
    if (is_contained({"--color", "--config", "--explain", "-C", "-Z"}, Word))
      ++At;
    else if (!Word.starts_with('+') && !Word.starts_with('-'))
      return &Words[At];
  }
  return nullptr;
}

static ArrayRef<std::string> cargosOwn(ArrayRef<std::string> Words) {
  return Words.take_until([](StringRef Word) { return Word == "--"; });
}

std::vector<std::string> CargoLine::valuesOf(StringRef Option) const {
  std::vector<std::string> Values;
  ArrayRef<std::string> Own = cargosOwn(Words);
  for (size_t At = 0; At < Own.size(); ++At) {
    StringRef Word = Own[At];
    if (Word == Option && At + 1 < Own.size())
      Values.push_back(Own[++At]);
    else if (Word.consume_front(Option) && Word.consume_front("="))
      Values.push_back(Word.str());
  }
  return Values;
}

bool CargoLine::choosesProfile() const {
  return !valuesOf("--profile").empty() ||
         any_of(cargosOwn(Words), [](StringRef Word) {
           return Word == "--release" || (Word.consume_front("-") &&
                                          Word.ltrim("qv").starts_with('r'));
         });
}

static std::string resolved(StringRef Path, StringRef From = "") {
  SmallString<128> Whole(Path);
  if (!From.empty())
    makeAbsolute(From, Whole);
  std::ignore = sys::fs::make_absolute(Whole);
  return std::string(Whole);
}

/// A bare name is looked for on PATH.
static std::string programAt(StringRef Name, StringRef From = "") {
  return Name.contains('/') ? resolved(Name, From) : Name.str();
}

static Setting wrapperInFile(const std::string &Path,
                             SmallVector<std::string> &Open);

/// \p Folder has the file that \p Text is from, and is empty for a --config
/// KEY=VALUE. \p Open are the files that are being read.
static Setting wrapperIn(StringRef Text, StringRef Folder,
                         SmallVector<std::string> &Open) {
  std::vector<TomlString> Strings = stringsOfToml(Text);
  for (const TomlString &Each : Strings)
    if (Each.hasKey({"build", "rustc-wrapper"}))
      return programAt(Each.Value, sys::path::parent_path(Folder));
  for (const TomlString &Each : reverse(Strings))
    if (Each.hasKey({"include"}) || Each.hasKey({"include", "path"}))
      if (Setting Found = wrapperInFile(resolved(Each.Value, Folder), Open))
        return Found;
  return std::nullopt;
}

/// Cargo reports a file that it cannot read, or that includes itself.
static Setting wrapperInFile(const std::string &Path,
                             SmallVector<std::string> &Open) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File || any_of(Open, [&](StringRef Outer) {
        return sys::fs::equivalent(Outer, Path);
      }))
    return std::nullopt;
  Open.push_back(Path);
  Setting Found =
      wrapperIn((*File)->getBuffer(), sys::path::parent_path(Path), Open);
  Open.pop_back();
  return Found;
}

/// The folders of cargo's configuration files, the strongest first.
static SmallVector<std::string> configurationFolders(CargoLine &Line) {
  SmallString<128> Start(resolved("")), Home;
  // An installation heeds only its own package's, if that is local.
  if (const std::string *Command = Line.command();
      Command && *Command == "install") {
    std::vector<std::string> Package = Line.valuesOf("--path");
    Start = Package.empty() ? "" : resolved(Package.back());
  }
  sys::path::remove_dots(Start, /*remove_dot_dot=*/true);
  SmallVector<std::string> Folders;
  for (StringRef At = Start; !At.empty(); At = sys::path::parent_path(At))
    Folders.push_back(resolved(".cargo", At));
  if (Setting Given = sys::Process::GetEnv("CARGO_HOME");
      Given && !Given->empty())
    Folders.push_back(resolved(StringRef(*Given).rtrim('/')));
  else if (sys::path::home_directory(Home))
    Folders.push_back(resolved(".cargo", Home));
  return Folders;
}

std::string CargoLine::rustcWrapper() {
  if (Setting Given = sys::Process::GetEnv("RUSTC_WRAPPER"))
    return programAt(*Given);
  SmallVector<std::string> Open;
  std::vector<std::string> Overrides = valuesOf("--config");
  for (const std::string &Override : reverse(Overrides))
    if (Setting Found = sys::fs::exists(Override)
                            ? wrapperInFile(resolved(Override), Open)
                            : wrapperIn(Override, "", Open))
      return *Found;
  if (Setting Given = sys::Process::GetEnv("CARGO_BUILD_RUSTC_WRAPPER"))
    return programAt(*Given);
  for (const std::string &Folder : configurationFolders(*this)) {
    std::string Path = Folder + "/config";
    if (Setting Found =
            wrapperInFile(sys::fs::exists(Path) ? Path : Path + ".toml", Open))
      return *Found;
  }
  return "";
}
