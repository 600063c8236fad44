// LLVM 22 moved this from sys::fs to sys::path.
#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace lanewise {

inline void makeAbsolute(const llvm::Twine &From,
                         llvm::SmallVectorImpl<char> &Path) {
#if LLVM_VERSION_MAJOR >= 22
  llvm::sys::path::make_absolute(From, Path);
#else
  llvm::sys::fs::make_absolute(From, Path);
#endif
}

} // namespace lanewise
