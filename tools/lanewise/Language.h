#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

namespace lanewise {

/// The language as clang's -x names it, or nothing.
inline llvm::StringRef languageOf(llvm::StringRef Path) {
  llvm::StringRef Extension = llvm::sys::path::extension(Path);
  auto IsOneOf = [&](std::initializer_list<llvm::StringRef> Extensions) {
    return llvm::is_contained(Extensions, Extension.lower());
  };
  if (Extension == ".C" ||
      IsOneOf({".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".ii"}))
    return "c++";
  if (IsOneOf({".c", ".h", ".i"}))
    return "c";
  return IsOneOf({".ll", ".bc"}) ? "ir" : "";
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
