// To name a temporary file, LLVM, clang and lld put a random digit for each %
// in the whole path. So they get other names for the folders that have one.
#pragma once

#include "llvm/ADT/StringRef.h"
#include <string>

namespace lanewise {

/// Valid for as long as this process lives, whatever program it becomes.
std::string withoutPercent(llvm::StringRef Folder);

/// The folder for temporary files, by such a name, which is absolute.
const std::string &scratchRoot();

} // namespace lanewise
