// Reads the command lines of clang and flang, and runs clang.
#pragma once

#include "Subcommands.h"
#include "Toolchain.h"
#include "llvm/ADT/SmallVector.h"
#include <string>

namespace lanewise {

/// What a clang command line asks for that the plugin cannot see in the IR.
struct ClangRequest {
  bool Vectorize = true, Links = true;
  /// The vectorizers run again in the linker, or with ThinLTO only there.
  enum class LinkTime : uint8_t { None, Thin, Full } LTO = LinkTime::None;
  /// Of the linkers, only lld loads pass plugins.
  enum class Linker : uint8_t {
    Unnamed,
    LLD,
    Other
  } LinksWith = Linker::Unnamed;
  /// Whether its last -O flag keeps the plugin from running.
  bool AsksForLowLevel = false;

  static llvm::Expected<ClangRequest> read(llvm::ArrayRef<std::string> Args);

  /// Whether the wrapper has the linker load the plugin.
  bool vectorizesInLinker() const {
    return Vectorize && Links && LTO != LinkTime::None &&
           LinksWith != Linker::Other;
  }
};

/// Runs \p Program and returns its standard output. \p Line starts with the
/// name to run it under. If it fails, the error is \p Failure, followed by the
/// program's own diagnostics.
/// \p MoreOptions are added to its LANEWISE_OPTIONS, which must be set.
llvm::Expected<std::string> capture(llvm::StringRef Program,
                                    llvm::ArrayRef<std::string> Line,
                                    const llvm::Twine &Failure,
                                    llvm::StringRef MoreOptions = "");
llvm::Expected<std::string> captureClang(llvm::ArrayRef<std::string> Args,
                                         const llvm::Twine &Failure);

} // namespace lanewise
