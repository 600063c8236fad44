// Runs a stable rustc, which loads no plugin, so that the linker does.
#pragma once

#include "Subcommands.h"

namespace lanewise {

/// Whether cargo has started this program in place of rustc.
bool isWrappingRustc();
/// \p Args are rustc's path, perhaps after a workspace's wrapper, and its
/// arguments.
llvm::Error wrapRustc(Arguments Args);

/// Makes this program the wrapper of each rustc that a child cargo runs. With
/// \p Explain, each of the user's own crates is explained as it is compiled.
/// \p Theirs is the wrapper that it displaces and will call, or empty.
void becomeWrapperOfRustc(const std::string &Theirs, bool Explain);

/// The report on a crate of one file, in the format that LANEWISE_OPTIONS asks
/// for.
llvm::Expected<std::string>
compileRustForReport(llvm::StringRef Path, llvm::StringRef CPU,
                     llvm::ArrayRef<std::string> Flags);

} // namespace lanewise
