// Splits a command line of clang or flang as they do, so that the value of an
// option is never taken for a flag.
#pragma once

#include "Subcommands.h"
#include "llvm/ADT/SmallVector.h"
#include <string>

namespace lanewise {

/// An input file, or an option with the words that are its values.
struct ClangArgument {
  llvm::SmallVector<std::string, 2> Words;

  llvm::StringRef spelling() const { return Words.front(); }
  bool isInput() const {
    return !spelling().starts_with('-') || spelling() == "-";
  }
  /// If this is \p Option: the value that follows it or is joined to it, by an
  /// equals sign if \p Option starts with two dashes.
  std::optional<llvm::StringRef> valueOf(llvm::StringRef Option) const;
};

struct ClangLine {
  /// Has no "--": the files after one are named so that they need none.
  llvm::SmallVector<ClangArgument, 0> Parts;

  /// Response files are read, from \p Directory if it is given.
  static llvm::Expected<ClangLine> read(llvm::ArrayRef<std::string> Args,
                                        llvm::StringRef Directory = "");
  /// With what is in the files that --config names, at the front.
  llvm::Expected<ClangLine> withConfiguration() const;
};

/// \p Args, in a form that can be read twice: if a response file is a pipe, the
/// words in it take its place.
llvm::Expected<std::vector<std::string>> withPipesRead(Arguments Args);

} // namespace lanewise
