// Parses a subcommand's own options, out of sight of libLLVM's thousands.
#pragma once

#include "Subcommands.h"
#include "llvm/Support/CommandLine.h"

namespace lanewise {

/// Fills in the options of \p Command. Exits after --help or a bad option.
inline void parseOptions(const llvm::cl::SubCommand &Command, Arguments Args) {
  std::string Name = Command.getName().str();
  llvm::SmallVector<const char *> Line = {"lanewise", Name.c_str()};
  llvm::append_range(Line, Args);
  llvm::cl::ParseCommandLineOptions(static_cast<int>(Line.size()), Line.data());
}

} // namespace lanewise
