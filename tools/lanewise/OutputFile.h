// Writes to a path that the user gave, whatever it leads to.
#pragma once

#include "llvm/Support/Error.h"

namespace lanewise {

/// Whether \p Path is written to and never replaced: a pipe, a device, an open
/// descriptor such as /dev/stdout, or "-" for standard output.
bool isStream(llvm::StringRef Path);

/// Fails now if writeFile would, before a long run is wasted.
llvm::Error checkWritable(llvm::StringRef Path);

/// Follows symbolic links. A file is replaced in one step and keeps its
/// permissions; on failure, what was there stays.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Contents);

} // namespace lanewise
