// Finds LLVM's programs, and the plugin that they can load.
#pragma once

#include "llvm/Support/Error.h"
#include <string>

namespace lanewise {

/// This program's path.
std::string findTool();
/// The plugin for LLVM's program \p Host, found from this program's path.
llvm::Expected<std::string> findPlugin(llvm::StringRef Host = "clang");
/// Whether \p Path has the name of the plugin for some version of LLVM.
bool namesPlugin(llvm::StringRef Path);

/// The path of the program that a shell would run for \p Name.
llvm::Expected<std::string> findOnPath(llvm::StringRef Name);

/// The folder of LLVM's programs: $LANEWISE_LLVM_BIN, or the build's.
std::string llvmFolder();
/// The path of a program there, such as "clang++". Ends this one, with advice,
/// if that is missing or no plugin fits it.
std::string llvmProgram(llvm::StringRef Name);
/// Its major version. Ends this program in the same cases.
unsigned llvmVersionOf(llvm::StringRef Name);

/// The major version of LLVM in what a compiler's --version printed.
std::optional<unsigned> llvmVersionIn(llvm::StringRef Banner);

} // namespace lanewise
