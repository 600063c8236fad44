// Reads the strings of a TOML document, which is all that we need of cargo's
// configuration.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace lanewise {

struct TomlString {
  /// From the root. The elements of an array all have the array's key.
  llvm::SmallVector<std::string, 3> Key;
  std::string Value;

  bool hasKey(llvm::ArrayRef<llvm::StringRef> Parts) const;
};

/// In the order of \p Text. It is not checked: cargo reports its mistakes.
std::vector<TomlString> stringsOfToml(llvm::StringRef Text);

} // namespace lanewise
