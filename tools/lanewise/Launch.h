// Replaces this process with another. With nothing in between, signals and the
// exit status need no relaying. These return only on failure.
#pragma once

#include "Subcommands.h"
#include <string>

namespace lanewise {

/// Runs \p Program with the arguments \p First, and then \p Rest.
llvm::Error become(const std::string &Program,
                   llvm::ArrayRef<std::string> First, Arguments Rest);

/// Runs clang, clang++ or flang with the plugin, unless \p Args turn
/// vectorizing off.
llvm::Error becomeCompiler(llvm::StringRef Name, Arguments Args);

/// The environment is the one route that reaches the plugin in every host.
void addToOptions(const llvm::Twine &Item);

/// Whether \p Args ask for what ccache must hash.
inline bool asksForFingerprint(Arguments Args) {
  return Args.size() == 1 && llvm::StringRef(Args[0]) == "--fingerprint";
}

} // namespace lanewise
