// What a command line of cargo, and the configuration behind it, ask for.
#pragma once

#include "Subcommands.h"
#include <string>
#include <vector>

namespace lanewise {

struct CargoLine {
  std::vector<std::string> Words;

  /// The word that names cargo's command, if there is one.
  std::string *command();
  /// The values of a long option, among the words that are for cargo itself.
  std::vector<std::string> valuesOf(llvm::StringRef Option) const;
  bool choosesProfile() const;

  /// The program that cargo would put in front of rustc, or "". Stable cargo
  /// has no command that tells.
  std::string rustcWrapper();
};

} // namespace lanewise
