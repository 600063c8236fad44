// Finds and runs the clang that goes with this build.
#pragma once

#include "Subcommands.h"
#include "llvm/ADT/SmallVector.h"
#include <string>

namespace lanewise {

inline constexpr const char *ClangPath = LANEWISE_LLVM_TOOLS "/clang";
inline constexpr const char *ClangXXPath = LANEWISE_LLVM_TOOLS "/clang++";

/// This program's path.
std::string findTool();
/// The plugin's path, found from this program's own.
llvm::Expected<std::string> findPlugin();

/// What a clang command line asks for that the plugin cannot see in the IR.
struct ClangRequest {
  bool Vectorize = true;
  /// With ThinLTO the vectorizers run in the linker, and only lld loads pass
  /// plugins.
  bool ThinLTOInLLD = false;
  /// Whether its last -O flag keeps the plugin from running.
  bool AsksForLowLevel = false;

  static llvm::Expected<ClangRequest> read(Arguments Args);
};

/// Runs \p Program and returns its standard output. \p Line starts with the
/// name to run it under. If it fails, the error is \p Failure, followed by the
/// program's own diagnostics.
llvm::Expected<std::string> capture(llvm::StringRef Program,
                                    llvm::ArrayRef<std::string> Line,
                                    const llvm::Twine &Failure);
llvm::Expected<std::string> captureClang(llvm::ArrayRef<std::string> Args,
                                         const llvm::Twine &Failure);

} // namespace lanewise
