#include "ScratchRoot.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

std::string lanewise::withoutPercent(StringRef Folder) {
  std::string Name = Folder.str();
  if (!Folder.contains('%'))
    return Name;
  // Whoever uses the name reports a folder that is missing.
  int Descriptor = open(Name.c_str(), O_PATH | O_DIRECTORY);
  return Descriptor < 0
             ? Name
             : formatv("/proc/{0}/fd/{1}", getpid(), Descriptor).str();
}

const std::string &lanewise::scratchRoot() {
  static const std::string Root = [] {
    SmallString<128> Folder;
    sys::path::system_temp_directory(/*ErasedOnReboot=*/true, Folder);
    if (Folder.empty())
      Folder = P_tmpdir;
    // The programs that are told of it may change their directory.
    std::ignore = sys::fs::make_absolute(Folder);
    return withoutPercent(Folder);
  }();
  return Root;
}
