#include "Toolchain.h"
#include "Clang.h"
#include "Diagnostics.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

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
  sys::path::make_absolute(sys::path::parent_path(findTool()), Folder);
  return std::string(Folder);
}

Error lanewise::checkLLVMVersion(StringRef Host, StringRef Banner,
                                 StringRef Advice) {
  SmallVector<StringRef> Found;
  Regex("(LLVM|lang) version:? ([0-9]+)").match(Banner, &Found);
  StringRef Major = Found.empty() ? "of an unknown version" : Found[2];
  if (Major == std::to_string(LLVM_VERSION_MAJOR))
    return Error::success();
  return createStringError(
      formatv("'{0}' has LLVM {1}, but Lanewise needs LLVM {2}: {3}", Host,
              Major, LLVM_VERSION_MAJOR, Advice));
}

std::string lanewise::llvmProgram(StringRef Name) {
  std::string Path = llvmFolder() + "/" + Name.str();
  std::string Advice = formatv("install {0} {1}, or set LANEWISE_LLVM_BIN to "
                               "the folder that has it",
                               Name, LLVM_VERSION_MAJOR);
  SmallString<128> Real;
  if (sys::fs::real_path(Path, Real))
    fail("cannot find '" + Path + "': " + Advice);
  // Asking would add a tenth to the time that a small file takes to compile,
  // and distributions put the version in the path.
  if (Regex(
          formatv("(/llvm-{0}/bin/[^/]*|lang-{0})$", LLVM_VERSION_MAJOR).str())
          .match(Real))
    return Path;
  Expected<std::string> Banner =
      capture(Path, {Path, "--version"}, "cannot run '" + Path + "'");
  if (Error Failure =
          Banner ? checkLLVMVersion(Path, *Banner, Advice) : Banner.takeError())
    fail(toString(std::move(Failure)));
  return Path;
}
