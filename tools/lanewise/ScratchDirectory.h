// A temporary directory, removed with its contents on leaving scope.
#pragma once

#include "Diagnostics.h"
#include "ScratchRoot.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include <atomic>
#include <tuple>

namespace lanewise {

class ScratchDirectory {
public:
  ScratchDirectory() {
    if (std::error_code Code = llvm::sys::fs::createUniqueDirectory(
            scratchRoot() + "/lanewise", Path))
      fail("cannot create a temporary directory (is TMPDIR writable?): " +
           Code.message());
  }
  ~ScratchDirectory() { std::ignore = llvm::sys::fs::remove_directories(Path); }
  ScratchDirectory(const ScratchDirectory &) = delete;
  ScratchDirectory &operator=(const ScratchDirectory &) = delete;

  std::string path() const { return std::string(Path); }
  /// A path in it that has not been given out before.
  std::string newPath(llvm::StringRef Extension) {
    return (Path + "/" + llvm::Twine(Given++) + "." + Extension).str();
  }

private:
  llvm::SmallString<128> Path;
  std::atomic<unsigned> Given = 0;
};

} // namespace lanewise
