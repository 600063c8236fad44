// Reads an input file, and says clearly what is wrong with a bad one.
#pragma once

#include "Parse.h"

namespace lanewise {

/// The path "-" is standard input.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef Path);

/// Reads and parses a module, and retargets it to \p CPU.
llvm::Expected<TargetedModule> readModule(llvm::StringRef Path,
                                          llvm::StringRef CPU,
                                          llvm::LLVMContext &Context);

} // namespace lanewise
