// Writes a module in the format that a file's name asks for.
#pragma once

#include "Input.h"
#include "OutputFile.h"

namespace lanewise {

enum class OutputFormat : uint8_t {
  Text,
  Bitcode,
  Assembly,
  Object,
  SharedLibrary
};

/// A stream whose name does not say gets text.
llvm::Expected<OutputFormat> outputFormatOf(llvm::StringRef Path);

llvm::Error writeModule(TargetedModule &Unit, OutputFormat Format,
                        llvm::StringRef Path);

} // namespace lanewise
