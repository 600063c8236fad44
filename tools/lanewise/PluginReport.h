// Runs a compiler on a source file, only for the plugin's report on it.
#pragma once

#include "BuildFlags.h"

namespace lanewise {

/// The flags that make clang compile for \p CPU.
llvm::Expected<Words> flagsForCPU(llvm::StringRef CPU);

/// \p Flags name the file at \p Path, and have been through withoutOutputs().
/// Clang runs under the name \p Compiler, from which it takes the language and
/// the target as that compiler would. LANEWISE_OPTIONS must ask for a report.
llvm::Expected<std::string> compileForReport(llvm::StringRef Compiler,
                                             llvm::ArrayRef<std::string> Flags,
                                             llvm::StringRef Path,
                                             llvm::StringRef MoreOptions = "");

/// The same through flang, with the path as the last of \p Flags.
llvm::Expected<std::string>
compileFortranForReport(llvm::ArrayRef<std::string> Flags);

} // namespace lanewise
