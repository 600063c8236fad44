#pragma once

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

} // namespace lanewise
