// Finds the plugin, and the programs of the one LLVM that can load it.
#pragma once

#include "llvm/Support/Error.h"
#include <string>

namespace lanewise {

/// This program's path.
std::string findTool();
/// The plugin's path, found from this program's own.
llvm::Expected<std::string> findPlugin();

/// The path of the program that a shell would run for \p Name.
llvm::Expected<std::string> findOnPath(llvm::StringRef Name);

/// The folder of LLVM's programs: $LANEWISE_LLVM_BIN, or the build's.
std::string llvmFolder();
/// The path of a program there, such as "clang++". Ends this one, with advice,
/// if that is missing or belongs to another version of LLVM.
std::string llvmProgram(llvm::StringRef Name);

/// Fails unless the plugin fits \p Host, whose --version printed \p Banner.
llvm::Error checkLLVMVersion(llvm::StringRef Host, llvm::StringRef Banner,
                             llvm::StringRef Advice);

} // namespace lanewise
