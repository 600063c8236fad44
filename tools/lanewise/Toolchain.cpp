#include "Toolchain.h"
#include "Clang.h"
#include "Diagnostics.h"
#include "compat/Paths.h"
#include "compat/Versions.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include <mutex>

using namespace llvm;
using namespace lanewise;

/// The second group of \p Pattern.
static std::optional<unsigned> numberIn(StringRef Text, StringRef Pattern) {
  SmallVector<StringRef> Groups;
  unsigned Number = 0;
  if (!Regex(Pattern).match(Text, &Groups) ||
      Groups[2].getAsInteger(10, Number))
    return std::nullopt;
  return Number;
}

std::string lanewise::findTool() {
  static char InThisProgram;
  return sys::fs::getMainExecutable("lanewise", &InThisProgram);
}

static std::string pluginFor(unsigned Version) {
  SmallString<128> Path(findTool());
  sys::path::remove_filename(Path);
  sys::path::remove_filename(Path);
  sys::path::append(Path, "lib", "lanewise-" + Twine(Version) + ".so");
  return std::string(Path);
}

bool lanewise::namesPlugin(StringRef Path) {
  return Regex("^lanewise-[0-9]+\\.so$").match(sys::path::filename(Path));
}

Expected<std::string> lanewise::findPlugin(StringRef Host) {
  std::string Path = pluginFor(llvmVersionOf(Host));
  if (!sys::fs::exists(Path))
    return createStringError("the plugin is missing: expected it at '" + Path +
                             "'");
  return Path;
}

Expected<std::string> lanewise::findOnPath(StringRef Name) {
  if (ErrorOr<std::string> Path = sys::findProgramByName(Name))
    return *Path;
  return createStringError("cannot find '" + Name + "' on PATH");
}

std::string lanewise::llvmFolder() {
  if (auto Given = sys::Process::GetEnv("LANEWISE_LLVM_BIN");
      Given && !Given->empty())
    return *Given;
  SmallString<128> Folder(LANEWISE_LLVM_TOOLS);
  makeAbsolute(sys::path::parent_path(findTool()), Folder);
  return std::string(Folder);
}

std::optional<unsigned> lanewise::llvmVersionIn(StringRef Banner) {
  return numberIn(Banner, "(LLVM|lang) version:? ([0-9]+)");
}

static std::string adviceOn(StringRef Name) {
  return formatv("install {0} {1}, or set LANEWISE_LLVM_BIN to the folder that "
                 "has it",
                 Name, OwnLLVM);
}

static std::optional<unsigned> askForVersion(const std::string &Path,
                                             StringRef Name) {
  SmallString<128> Real;
  if (sys::fs::real_path(Path, Real))
    fail("cannot find '" + Path + "': " + adviceOn(Name));
  // Asking would add a tenth to the time that a small file takes to compile,
  // and distributions put the version in the path.
  if (auto Major = numberIn(Real, "(/llvm|lang)-([0-9]+)(/bin/[^/]*)?$"))
    return Major;
  Expected<std::string> Banner =
      capture(Path, {Path, "--version"}, "cannot run '" + Path + "'");
  if (!Banner)
    fail(toString(Banner.takeError()));
  return llvmVersionIn(*Banner);
}

unsigned lanewise::llvmVersionOf(StringRef Name) {
  static StringMap<unsigned> Known;
  static std::mutex Asking;
  std::scoped_lock Lock(Asking);
  if (unsigned Major = Known.lookup(Name))
    return Major;
  std::string Path = llvmFolder() + "/" + Name.str();
  std::optional<unsigned> Major = askForVersion(Path, Name);
  if (!Major)
    fail("'" + Path + "' has LLVM of an unknown version: " + adviceOn(Name));
  if (*Major == OwnLLVM || sys::fs::exists(pluginFor(*Major)))
    return Known[Name] = *Major;
  bool CanBeBuilt = any_of(SupportedLLVMs, [&](const SupportedLLVM &Some) {
    return Some.Major == *Major;
  });
  fail(formatv("'{0}' has LLVM {1}, for which Lanewise has no plugin: {2}{3}",
               Path, *Major,
               CanBeBuilt ? "build '" + pluginFor(*Major) + "', or " : "",
               adviceOn(Name)));
}

std::string lanewise::llvmProgram(StringRef Name) {
  llvmVersionOf(Name);
  return llvmFolder() + "/" + Name.str();
}
