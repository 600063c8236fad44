// Reads a compile_commands.json.
#pragma once

#include "BuildFlags.h"

namespace lanewise {

struct CompileCommand {
  /// Both are absolute.
  std::string Directory, File;
  /// Starts with the compiler, and not with a launcher such as ccache.
  Words Line;
};

llvm::Expected<std::vector<CompileCommand>>
readCompileCommands(llvm::StringRef Path);

} // namespace lanewise
