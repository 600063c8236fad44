// Parses a subcommand's own options, out of sight of libLLVM's thousands.
#pragma once

#include "Diagnostics.h"
#include "Subcommands.h"
#include "llvm/Support/CommandLine.h"

namespace lanewise {

/// Fills in the options of \p Command. Exits after --help or a bad option.
inline void parseOptions(const llvm::cl::SubCommand &Command, Arguments Args) {
  std::string Name = Command.getName().str();
  llvm::SmallVector<const char *> Line = {"lanewise", Name.c_str()};
  llvm::append_range(Line, Args);
  if (!llvm::cl::ParseCommandLineOptions(static_cast<int>(Line.size()),
                                         Line.data(), "", &llvm::errs()))
    exitAsFailed();
}

/// The same up to a "--". Returns the compiler flags that follow it.
inline Arguments parseOptionsAndFlags(const llvm::cl::SubCommand &Command,
                                      Arguments Args) {
  Arguments Own =
      Args.take_until([](llvm::StringRef Arg) { return Arg == "--"; });
  parseOptions(Command, Own);
  return Args.drop_front(std::min(Own.size() + 1, Args.size()));
}

} // namespace lanewise
