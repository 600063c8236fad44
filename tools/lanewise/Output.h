// Writes a module in the format that a file's name asks for.
#pragma once

#include "Input.h"

namespace lanewise {

enum class OutputFormat : uint8_t {
  Text,
  Bitcode,
  Assembly,
  Object,
  SharedLibrary
};

/// The path "-" is standard output, and gets text.
llvm::Expected<OutputFormat> outputFormatOf(llvm::StringRef Path);

/// Fails now if writeFile would, before a long run is wasted.
llvm::Error checkWritable(llvm::StringRef Path);

/// These replace \p Path in one step; on failure, what was there stays.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Contents);
llvm::Error writeModule(TargetedModule &Unit, OutputFormat Format,
                        llvm::StringRef Path);

} // namespace lanewise
