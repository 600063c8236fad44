// Replaces this process with another. With nothing in between, signals and the
// exit status need no relaying. These return only on failure.
#pragma once

#include "Clang.h"

namespace lanewise {

llvm::Error become(const std::string &Program,
                   llvm::ArrayRef<std::string> Args);

struct CompilerCall {
  /// clang, clang++ or flang.
  llvm::StringRef Name;
  std::vector<std::string> Args;
  ClangRequest Request;

  static llvm::Expected<CompilerCall> read(llvm::StringRef Name,
                                           Arguments Args);
  /// Runs the compiler with the plugin, unless the call turns vectorizing off.
  llvm::Error become(llvm::ArrayRef<std::string> LinkerFlags = {}) const;
};

/// The environment is the one route that reaches the plugin in every host.
void addToOptions(const llvm::Twine &Item);

/// Whether \p Args ask for what ccache must hash.
inline bool asksForFingerprint(Arguments Args) {
  return Args.size() == 1 && llvm::StringRef(Args[0]) == "--fingerprint";
}

/// Moves --lanewise-dispatch and its like from \p Args to LANEWISE_OPTIONS.
void takeDispatchFlag(std::vector<std::string> &Args);
/// The same, but returns the items for LANEWISE_OPTIONS.
std::string takeDispatchItems(std::vector<std::string> &Args);

} // namespace lanewise
