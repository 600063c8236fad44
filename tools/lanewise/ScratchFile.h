// A temporary file for talking to another program, removed on leaving scope.
#pragma once

#include "Diagnostics.h"
#include "ScratchRoot.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"

namespace lanewise {

class ScratchFile {
public:
  explicit ScratchFile(llvm::StringRef Extension) {
    if (std::error_code Code = llvm::sys::fs::createUniqueFile(
            scratchRoot() + "/lanewise-%%%%%%%%." + Extension, Path,
            llvm::sys::fs::owner_read | llvm::sys::fs::owner_write))
      fail("cannot create a temporary file (is TMPDIR writable?): " +
           Code.message());
    Remover.setFile(Path);
  }

  llvm::StringRef path() const { return Path; }

  llvm::Expected<std::string> read() const {
    auto Buffer = llvm::MemoryBuffer::getFile(Path);
    if (!Buffer)
      return llvm::createFileError(Path, Buffer.getError());
    return (*Buffer)->getBuffer().str();
  }

private:
  llvm::SmallString<128> Path;
  llvm::FileRemover Remover;
};

} // namespace lanewise
