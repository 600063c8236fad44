#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

namespace lanewise {

/// The language as clang's -x names it, or nothing.
inline llvm::StringRef languageOf(llvm::StringRef Path) {
  return llvm::StringSwitch<llvm::StringRef>(llvm::sys::path::extension(Path))
      .Case(".C", "c++")
      .CasesLower({".c", ".h", ".i"}, "c")
      .CasesLower({".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".ii"}, "c++")
      .CasesLower({".ll", ".bc"}, "ir")
      .Default("");
}

inline bool isFortran(llvm::StringRef Path) {
  return llvm::is_contained(
      {".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08", ".f18"},
      llvm::sys::path::extension(Path).lower());
}

inline bool isRust(llvm::StringRef Path) {
  return Path.ends_with_insensitive(".rs");
}

} // namespace lanewise
